/** How long ten cards take, and what they do to another tenant's wait. */
import { median, type Measure, repeat, show, timeOf } from "./figures.ts";
import { onStage } from "./stage.ts";

const TEXT = `# 存钱秘籍\n\n${"很多人以为存钱靠的是节省，其实靠的是顺序。发工资当天就把两成转进另一张卡。".repeat(86)}`;

export const cards: Measure = (runs) =>
  onStage({}, async ({ caller, newCaller }) => {
    const other = await newCaller();
    async function make() {
      const { outputs } = await caller.run(caller.nextJob("", { path: "/v1/jobs/cards", fields: { text: TEXT } }));
      if (outputs.length !== 10) throw new Error(`The article made ${outputs.length} cards`);
    }
    const waitOfOther = async () => median(await repeat(200, () => timeOf(() => other.run())));
    await Promise.all([make(), waitOfOther()]);
    const [tenMs, aloneMs] = [median(await repeat(3 * runs, () => timeOf(make))), await waitOfOther()];
    const [, besideMs] = await Promise.all([repeat(8, make, 8), waitOfOther()]);
    return [
      { label: "Ten full cards", onetake: `${show(tenMs / 1_000, 2)} s`, target: "under 2 s", isMet: tenMs < 2_000 },
      {
        label: "Another tenant's wait for a line, beside eight such jobs",
        baseline: `${show(aloneMs, 1)} ms`,
        onetake: `${show(besideMs, 1)} ms`,
      },
    ];
  });
