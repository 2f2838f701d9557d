import type { JobRequestInput, ModelList, Quote, Receipt, UploadedFile } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { request, useChange, useModels } from "../api.ts";
import { money } from "../format.ts";
import { Alert, Field, Loaded, Options, Page } from "../parts/basics.tsx";
import { FormDialog, textIn } from "../parts/forms.tsx";
import { t } from "../words/index.ts";

/** The last job that was confirmed with no answer. It outlasts a reload of the page. */
const UNANSWERED = "onetake.unanswered";

/** The same wish gets the same requestId until its answer has come, so a new quote finds the job that it made. */
function withUnansweredId(job: JobRequestInput): JobRequestInput {
  const last = JSON.parse(sessionStorage.getItem(UNANSWERED) ?? "null") as JobRequestInput | null;
  return last && JSON.stringify({ ...job, requestId: last.requestId }) === JSON.stringify(last) ? last : job;
}

async function jobIn(form: FormData): Promise<JobRequestInput> {
  // `randomUUID` is missing from pages served over plain HTTP.
  const requestId = `try-${crypto.getRandomValues(new BigUint64Array(1))[0]?.toString(36)}`;
  if (form.get("kind") === "speech")
    return {
      kind: "speech",
      requestId,
      text: textIn(form, "text"),
      voiceId: textIn(form, "voiceId"),
      speed: Number(textIn(form, "speed")),
      emotion: textIn(form, "emotion") || undefined,
      instructions: textIn(form, "instructions") || undefined,
    };
  const pictures = form.getAll("references").filter((each) => each instanceof File && each.name);
  const files = await Promise.all(pictures.map((picture) => request<UploadedFile>("POST", "files", picture as File)));
  return {
    kind: "image",
    references: files.map(({ id }) => id),
    requestId,
    prompt: textIn(form, "prompt"),
    model: textIn(form, "model"),
    title: textIn(form, "title") || undefined,
  };
}

export function TryItPage(): ReactNode {
  const [, navigate] = useLocation();
  const [kind, setKind] = useState("speech");
  const [offer, setOffer] = useState<{ job: JobRequestInput; quote: Quote }>();
  const { busy, error, run } = useChange();

  async function quote(job: JobRequestInput): Promise<void> {
    setOffer({ job, quote: await request<Quote>("POST", "admin/jobs", job) });
  }

  /** The quoted requestId is kept, so confirming again after a lost reply cannot buy twice. */
  async function confirm(job: JobRequestInput): Promise<void> {
    sessionStorage.setItem(UNANSWERED, JSON.stringify(job));
    const { id } = await request<Receipt>("POST", "admin/jobs", { ...job, confirmExecution: job.requestId });
    sessionStorage.removeItem(UNANSWERED);
    navigate(`/jobs/${id}`);
  }

  return (
    <Page title={t.pages.tryIt} hint={t.tryHint}>
      <Loaded from={useModels()}>
        {(models) => (
          <form
            className="card stack padded"
            onSubmit={(event) => {
              event.preventDefault();
              const form = new FormData(event.currentTarget);
              run(async () => quote(withUnansweredId(await jobIn(form))));
            }}
          >
            <Field label={t.kind}>
              <select name="kind" value={kind} onChange={({ target }) => setKind(target.value)}>
                <Options names={{ speech: t.voiceLine, image: t.cover }} />
              </select>
            </Field>
            {kind === "speech" ? <SpeechFields {...models} /> : <ImageFields {...models} />}
            <Alert error={error} />
            <div className="buttons end">
              <button className="primary" disabled={busy}>
                {t.getQuote}
              </button>
            </div>
          </form>
        )}
      </Loaded>
      {offer && (
        <FormDialog
          title={kind === "speech" ? t.voiceLine : t.cover}
          verb={t.make}
          onSubmit={() => confirm(offer.job)}
          onClose={() => setOffer(undefined)}
        >
          <p className="figure">
            {t.costOfAction} <strong>{money(offer.quote.cost.estimated, offer.quote.cost.currency)}</strong>
          </p>
        </FormDialog>
      )}
    </Page>
  );
}

const described = (entries: { id: string; description?: string }[]): Record<string, string> =>
  Object.fromEntries(entries.map(({ id, description }) => [id, description ? `${id} · ${description}` : id]));

function SpeechFields({ voices }: ModelList): ReactNode {
  const [voiceId, setVoiceId] = useState(voices[0]?.id);
  const { emotions = [], instructions } = voices.find(({ id }) => id === voiceId)?.delivery ?? {};
  return (
    <>
      <Field label={t.voice}>
        <select name="voiceId" required value={voiceId} onChange={({ target }) => setVoiceId(target.value)}>
          <Options names={described(voices)} />
        </select>
      </Field>
      <Field label={t.text}>
        <textarea name="text" rows={5} required />
      </Field>
      <Field label={t.speed}>
        <input name="speed" type="number" min={0.25} max={4} step={0.05} defaultValue={1} required />
      </Field>
      {emotions.length > 0 && (
        <Field label={t.emotion}>
          <select name="emotion">
            <Options names={{ "": "–", ...described(emotions.map((id) => ({ id }))) }} />
          </select>
        </Field>
      )}
      {instructions && (
        <Field label={t.instructions}>
          <input name="instructions" />
        </Field>
      )}
    </>
  );
}

function ImageFields({ imageModels }: ModelList): ReactNode {
  return (
    <>
      <Field label={t.model}>
        <select name="model" required defaultValue={imageModels.find((model) => model.default)?.id}>
          <Options names={described(imageModels)} />
        </select>
      </Field>
      <Field label={t.prompt}>
        <textarea name="prompt" rows={5} required />
      </Field>
      <Field label={t.references}>
        <input name="references" type="file" accept="image/png,image/jpeg,image/webp" multiple />
      </Field>
      <Field label={t.title}>
        <input name="title" />
      </Field>
    </>
  );
}
