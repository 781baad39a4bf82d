"""What Schemathesis must know of this API. No operation is left out, and none is spared a check."""

import json
import os
import random
import re
from urllib.request import urlopen

import schemathesis
from schemathesis.core.failures import ServerError

FAR_OFFSETS = {"longs": "longs:0:999999999", "places": "places:0:999999999"}
DURATION = re.compile(r"\d+(\.\d+)?(ms|s|m|h|d)?")


def read(path):
    with urlopen(os.environ["INSTANCE_URL"] + path) as answer:
        return json.load(answer)


def key_texts(store):
    keys = [row["key"] for row in read(f"/stores/{store}")["rows"]]
    assert keys, f"store {store} is empty; let use.mts write to it"
    return [key if isinstance(key, str) else json.dumps(key) for key in keys]


KEYS = {store["name"]: key_texts(store["name"]) for store in read("/stores")["stores"]}


@schemathesis.hook
def before_load_schema(context, raw_schema):
    for path in raw_schema["paths"].values():
        for operation in path.values():
            # With a `default` answer, any status would conform.
            del operation["responses"]["default"]
            # A missing header would conform too.
            for response in operation["responses"].values():
                for header in response.get("headers", {}).values():
                    header["required"] = True
            if stream := operation["responses"]["200"]["content"].get("text/event-stream"):
                stream["schema"] = event_schema(stream["schema"]["x-events"])


def event_schema(events):
    """To Schemathesis a stream's schema is that of one event. To the generators, and in the spec, it is the text."""

    def schema(name, data):
        data = {"type": "string", "contentMediaType": "application/json", "contentSchema": data}
        return {"type": "object", "required": ["event", "data"], "properties": {"event": {"const": name}, "data": data}}

    return {"anyOf": [schema(name, data) for name, data in events.items()]}


@schemathesis.hook
def before_call(context, case, kwargs):
    store = case.operation.definition.raw["tags"][0].removeprefix("store ")
    if store not in KEYS or not isinstance(case.query, dict):
        return
    # By the case alone, so that a replay sends the same request.
    chance = random.Random(repr((case.operation.label, case.path_parameters, case.query)))
    if chance.random() < 0.5:
        make_plausible(case, store, chance)
    if names_far_offset(case):
        case.query["timeout"] = "0"
    elif is_duration(case.query.get("timeout")):
        # Whether a short one runs out, and rightly gives a 503, would depend on the machine's load.
        case.query["timeout"] = "60s"


def is_duration(value):
    """In a URL, a list of one is that one."""
    return DURATION.fullmatch(str(value[0] if isinstance(value, list) and len(value) == 1 else value))


def make_plausible(case, store, chance):
    """Random text is never a position, a cursor or a key that is there, so it would reach only the refusals."""
    query = case.query
    for name in ("cursor", "timeout", "prefix"):
        query.pop(name, None)
    if "after" in query:
        query["after"] = [chance.choice(["now", "now", "longs:0:0", FAR_OFFSETS.get(store, "now")])]
    for parameters in (case.path_parameters or {}, {} if "index" in query else query):
        for name in ("key", "from", "to"):
            if name in parameters:
                parameters[name] = chance.choice(KEYS[store])


def names_far_offset(case):
    return isinstance(case.query, dict) and case.query.get("after") in [[far] for far in FAR_OFFSETS.values()]


@schemathesis.hook
def filter_failure(context, failure, case, response):
    """The one 5xx that is right: input that was never written has not shown. Its headers and body are still checked."""
    is_awaited = isinstance(failure, ServerError) and response.status_code == 503 and names_far_offset(case)
    return not (is_awaited and response.json()["code"] == "UNAVAILABLE")
