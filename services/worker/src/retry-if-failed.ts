import pRetry, { type Options } from "p-retry";

/** As `pRetry`, which is started only after a first failure, since starting it costs more than most of the work that it guards. */
export const retryIfFailed = <T>(work: () => Promise<T>, options: Options): Promise<T> =>
  work().catch((error: unknown) =>
    pRetry((attempt) => {
      if (attempt === 1) throw error;
      return work();
    }, options),
  );
