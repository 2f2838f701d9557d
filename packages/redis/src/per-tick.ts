import DataLoader from "dataloader";

/**
 * Gathers what is asked in one tick of the event loop, to be done in one go at its end. Under load that is dozens of
 * requests; alone, a request waits for nothing.
 */
export function perTick<Question, Answer>(
  answerAll: (questions: readonly Question[]) => Promise<(Answer | Error)[]>,
): (question: Question) => Promise<Answer> {
  const loader = new DataLoader(answerAll, { cache: false, batchScheduleFn: setImmediate });
  return (question) => loader.load(question);
}

/** Equal commands of one tick are sent once, after the last of them was asked for, so none gets an old answer. */
export const oncePerTick = <Answer>(send: (name: string) => Promise<Answer>): ((name: string) => Promise<Answer>) =>
  perTick((names) => {
    const sent = new Map([...new Set(names)].map((name) => [name, send(name).catch((error: Error) => error)]));
    return Promise.all(names.map((name) => sent.get(name) as Promise<Answer | Error>));
  });
