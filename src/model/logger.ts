type Write = (fields: object, message: string) => void;

/** The part of pino's interface that Stillwell uses. Users' text goes in `fields`, never in `message`. */
export interface Logger {
  readonly debug: Write;
  readonly info: Write;
  readonly warn: Write;
  readonly error: Write;
}

const ignore: Write = () => {};
export const silentLogger: Logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };
