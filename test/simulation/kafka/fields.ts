// Stand-ins for WireWriter and WireReader. A message stays a list of its fields, and an array a list of such lists.

class FieldWriter {
  fields = [];

  array(items, write) {
    const outer = this.fields;
    const rows = [];
    for (const item of items) {
      this.fields = [];
      write(item);
      rows.push(this.fields);
    }
    this.fields = outer;
    return this.int8(rows);
  }

  /** A copy, as the network would make. */
  bytes(value) {
    return this.int8(Buffer.from(value));
  }

  int8(value) {
    this.fields.push(value);
    return this;
  }

  tags() {
    return this;
  }
}

class FieldReader {
  at = 0;

  constructor(fields) {
    this.fields = fields;
  }

  array(read) {
    const rows = this.int8();
    const { fields, at } = this;
    const items = rows.map((row) => {
      this.fields = row;
      this.at = 0;
      return read();
    });
    this.fields = fields;
    this.at = at;
    return items;
  }

  int8() {
    if (this.at >= this.fields.length) throw new RangeError('the simulated response ends before its last field');
    return this.fields[this.at++];
  }

  tags() {
    return this;
  }

  throttle() {
    return this;
  }
}

for (const type of ['int16', 'int32', 'int64', 'string']) FieldWriter.prototype[type] = FieldWriter.prototype.int8;
for (const type of ['int16', 'int32', 'int64', 'bigint', 'uuid', 'string', 'nullableString', 'bytes'])
  FieldReader.prototype[type] = FieldReader.prototype.int8;

export function requestOf(api) {
  const writer = new FieldWriter();
  api.body(writer);
  return writer.fields;
}

export const responseOf = (api, fields) => api.read(new FieldReader(fields));

/** Answers `[topic, [partition, ...fields]]` in the same shape. */
export function byTopic(topics, answer) {
  return topics.map(([topic, rows]) => [topic, rows.map((row) => [row[0], ...answer(topic, row)])]);
}
