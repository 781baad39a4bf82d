/** Tumbling and hopping windows leave out their `end`; sliding and session windows include it. */
export interface Window {
  readonly start: number;
  readonly end: number;
}

/** The key of a windowed table. */
export interface Windowed<K = unknown> {
  readonly key: K;
  readonly window: Window;
}
