/** A body for each operation that takes JSON. Swagger UI would otherwise make one up, which every route refuses. */
import type { Catalogue } from "@onetake/catalogue";

const SOME_JOB = "job_01KDR0000000000000000000AA";

/** Without a catalogue to name, the examples use the built-in one. */
export function examplesFor(catalogue?: Catalogue): Record<string, object> {
  const [voiceId = "narrator", other = catalogue ? voiceId : "guest"] = catalogue?.voices.keys() ?? [];
  const [model] = catalogue?.imageModels.keys() ?? [];
  const [platform = "show"] = catalogue?.channels.keys() ?? [];
  const confirmed = (requestId: string): object => ({ requestId, confirmExecution: requestId });
  const [text, prompt] = ["Mind the gap.", "A lighthouse at dusk"];
  const script = "Ana: Welcome to the show.\nBen: Glad to be here.";
  return {
    submit_speech: { ...confirmed("hello-1"), text, voiceId },
    submit_dialogue: { ...confirmed("episode-1"), script, voiceMapping: { Ana: voiceId, Ben: other } },
    submit_book: { ...confirmed("book-1"), title: "The Salt Road", chapters: [{ job: SOME_JOB, title: "The Well" }] },
    submit_image: { ...confirmed("cover-1"), prompt, title: "Episode 1", model },
    submit_cards: { ...confirmed("cards-1"), text: "# Three habits\n\n1. Save first.\n2. Spend the rest." },
    submit_batch: { jobs: [{ kind: "speech", ...confirmed("line-1"), text, voiceId }] },
    openai_speech: { model: "tts-1", voice: voiceId, input: text },
    openai_images: { prompt, model },
    call_tool: { text, voice_id: voiceId },
    create_key: { tenant: "default", name: "My app" },
    change_key: { budget: { period: "month", maxCost: 10 } },
    try_job: { kind: "speech", requestId: "try-1", text, voiceId },
    act_in_bulk: { action: "retry", ids: [SOME_JOB] },
    start_episode: {},
    save_episode: { revision: 0, content: { script } },
    plan_episode: { script },
    create_draft: { platform, title: "Episode 1", content: "The notes, in Markdown.", audio: SOME_JOB },
    edit_draft: { title: "A better title" },
    adopt_result: { call: 1, candidate: "an ID from the job's evidence" },
    switch_provider: { enabled: true },
    switch_kind: { enabled: true },
    set_tenant: { budget: { period: "month", maxCost: 100 } },
  };
}

/** For the parameters that an operation needs, other than the ID of something that must be made first. */
export function parameterExamplesFor(catalogue?: Catalogue): Record<string, Record<string, string>> {
  const [name = "builtin"] = catalogue?.providers.keys() ?? [];
  return {
    call_tool: { name: "synthesize_voice" },
    plan_book: { name: "book.txt" },
    search_topics: { query: "podcast" },
    switch_provider: { name },
    resume_provider: { name },
    switch_kind: { kind: "speech" },
    set_tenant: { name: "default" },
  };
}
