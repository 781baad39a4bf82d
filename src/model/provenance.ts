/** Who read a key, and how far its copy had come. */
export interface Provenance {
  readonly partition: number;
  readonly servedBy: string;
  readonly role: 'active' | 'standby';
  readonly stale: boolean;
  readonly position: string;
}
