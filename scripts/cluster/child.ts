import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

const pollMs = 100;
const stopTimeoutMs = 20_000;
const logTailLines = 10;

/** A program in a process group of its own, so that Ctrl-C reaches it only through `stop`, in the order chosen. */
export class Child {
  readonly name: string;
  readonly logFile: string;
  /** Says how it ended. */
  readonly ended: Promise<string>;
  readonly #process: ChildProcess;
  #howEnded: string | undefined;

  constructor(name: string, program: string, args: readonly string[], logFile: string) {
    this.name = name;
    this.logFile = logFile;
    const log = openSync(logFile, 'w');
    this.#process = spawn(program, args, { detached: true, stdio: ['ignore', log, log] });
    closeSync(log);
    this.ended = new Promise<string>((resolve) => {
      this.#process.on('error', (error) => resolve(`could not start (${error.message})`));
      this.#process.on('exit', (status, signal) => resolve(`ended with ${signal ?? `status ${status}`}`));
    }).then((how) => {
      this.#howEnded = how;
      return how;
    });
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  log(): string {
    return readFileSync(this.logFile, 'utf8');
  }

  /** Rejects if the program ends first. */
  async until(isMet: () => boolean | Promise<boolean>): Promise<void> {
    while (!(await isMet())) {
      if (this.#howEnded !== undefined) throw this.failure(this.#howEnded);
      await delay(pollMs);
    }
  }

  failure(how: string): Error {
    const tail = this.log().trimEnd().split('\n').slice(-logTailLines).join('\n');
    return new Error(`${this.name} ${how}. The end of ${this.logFile}:\n${tail}`);
  }

  async stop(): Promise<void> {
    this.signal('SIGTERM');
    const timer = setTimeout(() => this.signal('SIGKILL'), stopTimeoutMs);
    await this.ended;
    clearTimeout(timer);
  }

  /** To the whole group: Kafka's script runs Maven and a formatter before it becomes the broker. */
  signal(signal: NodeJS.Signals): void {
    if (this.pid !== undefined && this.#howEnded === undefined) process.kill(-this.pid, signal);
  }
}
