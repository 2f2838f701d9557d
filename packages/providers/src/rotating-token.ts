/** Where workers share a token's successor. */
export interface TokenStore {
  read: (configured: string) => Promise<string | undefined>;
  write: (configured: string, successor: string) => Promise<void>;
}

/** A key that the provider replaces now and then. A worker that starts later must not go back to the expired one. */
export class RotatingToken {
  current: string | undefined;
  store?: TokenStore;

  constructor(private readonly configured?: string) {
    this.current = configured;
  }

  /** Takes up a successor that another worker was given. Without Redis, the one in hand is the best there is. */
  async catchUp(): Promise<void> {
    if (!this.configured) return;
    const seen = this.current;
    const shared = await this.store?.read(this.configured).catch(() => undefined);
    if (shared && this.current === seen) this.current = shared;
  }

  adopt(successor?: string): void {
    if (!successor || successor === this.current || !this.configured) return;
    this.current = successor;
    this.store?.write(this.configured, successor).catch(() => undefined);
  }
}
