/** All that a task needs to go on, apart from its stores. It commits with them. */
export interface Checkpoint {
  /** The next offset of each input topic. */
  readonly offsets: ReadonlyMap<string, number>;
  /** Small facts by a lasting name, such as whether a store has caught up. */
  readonly registers: ReadonlyMap<string, number>;
}

/** Set while the last record's effects, such as a large fan-out, are only partly in. */
export const unfinishedRegister = 'unfinished';

/** Holds the offset of an input's last record, which markers may have left well behind its position. */
export function lastRecordRegister(topic: string): string {
  return `last-record:${topic}`;
}

/** How far each input shows in the stores and outputs. A wait for a record must outlast all that it caused. */
export function shownOffsets({ offsets, registers }: Checkpoint): ReadonlyMap<string, number> {
  if (!registers.get(unfinishedRegister)) return offsets;
  return new Map([...offsets].map(([topic, offset]) => [topic, registers.get(lastRecordRegister(topic)) ?? offset]));
}

export interface Register {
  value: number;
}

/** Numbers that are saved, rolled back and committed with a task's stores. */
export class Registers {
  readonly #restored: ReadonlyMap<string, number>;
  readonly #all = new Map<string, Register & { saved: number }>();

  constructor(restored: ReadonlyMap<string, number>) {
    this.#restored = restored;
  }

  get(name: string, initial: number): Register {
    const value = this.#restored.get(name) ?? initial;
    const register = this.#all.get(name) ?? { value, saved: value };
    this.#all.set(name, register);
    return register;
  }

  /** For a fact from outside the task, which no rollback takes back. */
  fix(name: string, value: number): void {
    Object.assign(this.get(name, value), { value, saved: value });
  }

  save(): void {
    for (const register of this.#all.values()) register.saved = register.value;
  }

  rollback(): void {
    for (const register of this.#all.values()) register.value = register.saved;
  }

  snapshot(): Map<string, number> {
    return new Map([...this.#all].map(([name, { saved }]) => [name, saved]));
  }
}
