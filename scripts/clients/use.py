"""Uses the Python client. It is run beside the package `everything` that was generated for app.ts."""

import json
import sys
from base64 import urlsafe_b64encode
from importlib import import_module
from pkgutil import walk_packages
from types import SimpleNamespace

import everything.api
from everything import Client, models

# Importing every operation also shows that each one is valid Python.
modules = [each.name for each in walk_packages(everything.api.__path__, "everything.api.") if not each.ispkg]
api = SimpleNamespace(**{name.rpartition(".")[2]: import_module(name) for name in modules})
client = Client(sys.argv[1], raise_on_unexpected_status=True)
MINUTE = 60_000
T0 = 1_704_067_200_000


def ok(operation, *path, **parameters):
    answer = operation.sync_detailed(*path, client=client, **parameters)
    assert answer.status_code == 200, answer.content
    return answer.parsed


def same(actual, expected):
    """By `repr`, since 1, 1.0 and True are equal, and so are an enum and its text."""
    assert repr(actual) == repr(expected), f"{actual!r} is not {expected!r}"


def produce(topic, *records, **parameters):
    """Takes (key, value) or (key, value, timestamp), and gives the `after` that waits for them."""
    record = getattr(models, f"Produce{topic.title()}BodyRecordsItem")
    items = [record(**dict(zip(("key", "value", "timestamp"), fields))) for fields in records]
    body = getattr(models, f"Produce{topic.title()}Body")(records=items)
    written = ok(getattr(api, f"produce_{topic}"), body=body, **parameters)
    same(written.count, len(records))
    return [written.position]


def longs():
    big, least = "9007199254740993", "-9223372036854775808"
    after = produce("longs", (big, big), (least, "1"), idempotency_key="python-1")
    same(produce("longs", (big, big), (least, "1"), idempotency_key="python-1"), after)
    answer = api.get_longs.sync_detailed(big, client=client, after=after)
    same((answer.parsed.key, answer.parsed.value, answer.parsed.stale), (big, big, False))
    assert api.get_longs.sync_detailed(big, client=client, if_none_match=answer.headers["etag"]).status_code == 304

    hit, miss = ok(api.lookup_longs, body=models.LookupLongsBody(keys=[big, "9007199254740992"])).rows
    same((hit.found, hit.value, miss.found), (True, big, False))
    first = ok(api.scan_longs, limit=1)
    rest = ok(api.scan_longs, cursor=first.next_)
    same(([row.key for row in first.rows + rest.rows], rest.next_), ([least, big], None))
    same(ok(api.count_longs).count, 2)
    same(api.get_longs.sync("0", client=client).code, "KEY_NOT_FOUND")


def blobs():
    text = urlsafe_b64encode(bytes([0, 251, 255])).decode()
    same(ok(api.get_blobs, text, after=produce("blobs", (text, text))).value, "APv_")


def notes():
    value = {"any": [1, "two", None]}
    after = produce("notes", (models.TopicNotesKeyType1.INFINITY, False), (-1.5, value))
    same(ok(api.get_notes, -1.5, after=after).value, value)
    same([row.key for row in ok(api.scan_notes).rows], [-1.5, models.StoreNotesKeyType1.INFINITY])


def orders():
    plain = {"customer": "bo", "cents": 900, "state": "open", "size": "small", "coupon": "A"}
    full = {"customer": "ann", "cents": 250, "state": "paid", "size": "large", "coupon": None, "gift": True}
    full |= {"place": [41.9, -87.6], "extras": {"wrap": 2}}
    full |= {"part": {"name": "box", "parts": [{"name": "lid", "parts": []}]}}
    key = models.TopicOrdersKey(shop="a/b é?", number=1)
    produce("orders", (key, models.TopicOrdersValue.from_dict(full)))
    ok(api.load_orders, key="id", body=[models.TopicOrdersValue.from_dict(plain | {"id": {"shop": "z", "number": 2}})])

    row = ok(api.get_orders, json.dumps(key.to_dict()), after=["now"])
    order = row.value
    assert order.to_dict() == full, order
    same(row.key, models.StoreOrdersKey(shop="a/b é?", number=1))
    same((order.state, order.size), (models.StoreOrdersValueState.PAID, models.StoreOrdersValueSize.LARGE))
    same((order.cents, order.coupon, order.gift, order.place), (250, None, True, [41.9, -87.6]))
    same((order.extras["wrap"], order.part.parts[0].name), (2, "lid"))

    top = ok(api.scan_orders, index=models.ScanOrdersIndex.CENTS, from_=100, reverse=True)
    same([row.index_key for row in top.rows], [900, 250])
    own = ok(api.scan_orders, index=models.ScanOrdersIndex.CUSTOMER, eq="bo")
    same([(row.index_key, row.key.shop) for row in own.rows], [("bo", "z")])


def rates():
    after = produce("rates", (-7, 1.25, T0), (-7, None, T0 + 1), (-7, models.TopicRatesValueType1.NAN, T0 + 2))
    then = ok(api.get_rates, -7, as_of=T0, after=after)
    same((then.key, then.value), (-7, 1.25))
    versions = ok(api.get_rates, -7, versions=True).versions
    same([version.value for version in versions], [1.25, None, models.StoreRatesValueType1.NAN])


def places():
    key = urlsafe_b64encode(b"ORD").decode()
    row = ok(api.get_places, key, after=produce("places", (key, models.TopicPlacesValue(x=3, y=-4))))
    same((row.key, row.value), (key, models.StorePlacesValue(x=3, y=-4)))


def clicks():
    key = "서울 +/%"
    home, cart = models.TopicClicksValueType0(page="home"), models.TopicClicksValueType0(page="cart")
    after = produce("clicks", (key, home, T0), (key, cart, T0 + 1), (key, None, T0 + 2), (key, home, T0 + 5 * MINUTE))
    windows = ok(api.get_clicks_per_minute, key, after=after).windows
    same([(window.start, window.closed) for window in windows], [(T0, True), (T0 + 5 * MINUTE, False)])
    late = ok(api.scan_clicks_per_minute, since=T0 + MINUTE)
    same([(row.window.end, row.value) for row in late.rows], [(T0 + 6 * MINUTE, 1)])
    (visits,) = ok(api.lookup_visits, body=models.LookupVisitsBody(keys=[key]), after=after).rows
    same([window.start for window in visits.windows], [T0, T0 + 5 * MINUTE])
    pages = ok(api.scan_pages, prefix=json.dumps([key]), after=after).rows
    same(([row.value for row in pages], pages[0].key), (["home", "cart", "home"], [key, T0]))


def instance():
    kinds = {store.kind.value for store in ok(api.list_stores).stores}
    same(sorted(kinds), sorted(kind.value for kind in models.ListStoresResponse200StoresItemKind))
    same([each.partition for each in ok(api.list_partitions, "longs").partitions], [0, 1])


for use in (longs, blobs, notes, orders, rates, places, clicks, instance):
    use()
