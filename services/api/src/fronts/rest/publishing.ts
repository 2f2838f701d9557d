import {
  AdminDraftQuery,
  Draft,
  DraftDecision,
  DraftEdit,
  DraftList,
  DraftQuery,
  NewDraft,
  Problem,
  PublishOptions,
  TopicQuery,
  Topics,
} from "@onetake/contracts";
import { approve, type DraftRecord, expectFiles, publishIdOf, reject, withdrawPost } from "@onetake/publishing";
import { leaveMarker } from "@onetake/storage";
import type { ApiContext } from "../../context/index.ts";
import { admin, type Route, route, type RouteRequest } from "../../http/route.ts";
import { waitAsPreferred } from "../../http/waiting.ts";
import {
  createDraft,
  describeDraft,
  editDraft,
  expectMayPublish,
  findDraft,
  publishDraft,
} from "../../operations/drafts/drafts.ts";
import { eraseDraft } from "../../operations/drafts/job-effects.ts";
import { answerWithReceipt, RECEIPT_RESPONSES } from "./receipts.ts";

const caller = { tag: "Publishing", access: "caller" } as const;

/** `asSeen` throws if the draft has changed since the admin saw it. */
type Decide = (
  context: ApiContext,
  draft: DraftRecord,
  asSeen: (draft: DraftRecord) => DraftRecord,
) => Promise<DraftRecord>;

const decisionRoute = (action: string, summary: string, decide: Decide): Route =>
  route({
    ...admin,
    id: `${action}_draft`,
    method: "post",
    path: `/v1/admin/drafts/{id}/${action}`,
    summary,
    body: DraftDecision,
    responses: { 200: ["The draft", Draft] },
    async handle({ context, params, body: { revision }, baseUrl }) {
      const asSeen = (draft: DraftRecord): DraftRecord => {
        if (revision === undefined || revision === draft.revision) return draft;
        throw new Problem("wrong_state", `This draft has changed since revision ${revision}. Look at it again.`);
      };
      const found = await context.drafts.change(params.id ?? "", (draft) => draft);
      const draft = await decide(context, found, asSeen);
      if (draft.decision === "rejected") await leaveMarker(context.storage, "rejected", draft.id, draft.updatedAt);
      return describeDraft(context, draft, baseUrl);
    },
  });

const draftAt = ({ context, principal, params }: RouteRequest): Promise<DraftRecord> =>
  findDraft(context, principal, params.id ?? "");

export const publishingRoutes = [
  route({
    ...caller,
    id: "search_topics",
    method: "get",
    path: "/v1/topics",
    summary: "Search the feeds that the catalogue lists as sources",
    query: TopicQuery,
    responses: { 200: ["The best matches, and how each source answered", Topics] },
    handle({ context, principal, query }) {
      expectMayPublish(principal);
      return context.topics.search(query);
    },
  }),
  route({
    ...caller,
    id: "create_draft",
    method: "post",
    path: "/v1/drafts",
    summary: "Make a draft, which then awaits a person",
    body: NewDraft,
    responses: { 200: ["The draft", Draft] },
    handle: async ({ context, principal, body, baseUrl }) =>
      describeDraft(context, await createDraft(context, principal, body), baseUrl),
  }),
  route({
    ...caller,
    id: "list_drafts",
    method: "get",
    path: "/v1/drafts",
    summary: "List the tenant's drafts and posts, the last changed first",
    query: DraftQuery,
    responses: { 200: ["A page", DraftList] },
    async handle({ context, principal, query, baseUrl }): Promise<DraftList> {
      expectMayPublish(principal);
      const drafts = await context.drafts.list({ tenant: principal.tenant, state: query.status }, query);
      return { drafts: drafts.map((draft) => describeDraft(context, draft, baseUrl)) };
    },
  }),
  route({
    ...caller,
    access: "either",
    id: "get_draft",
    method: "get",
    path: "/v1/drafts/{id}",
    summary: "Read a draft",
    responses: { 200: ["The draft", Draft] },
    handle: async (http) => describeDraft(http.context, await draftAt(http), http.baseUrl),
  }),
  route({
    ...caller,
    id: "edit_draft",
    method: "patch",
    path: "/v1/drafts/{id}",
    summary: "Ask to rename a draft or to take its approval away. The job awaits the admin's approval",
    body: DraftEdit,
    responses: RECEIPT_RESPONSES,
    async handle(http) {
      const { context, principal: key, body, baseUrl } = http;
      const job = await editDraft(context, { key, baseUrl }, await draftAt(http), body);
      if (!job) throw new Problem("wrong_state", "The draft has this title and status already.");
      return answerWithReceipt(http, job);
    },
  }),
  route({
    ...caller,
    id: "publish_draft",
    method: "post",
    path: "/v1/drafts/{id}/publish",
    summary: "Publish an approved draft. Asking again gives the same job, whose output has the post",
    body: PublishOptions,
    waits: true,
    responses: RECEIPT_RESPONSES,
    async handle(http) {
      const { context, principal: key, body, baseUrl } = http;
      const job = await publishDraft(context, { key, baseUrl }, await draftAt(http), body.webhookUrl);
      return answerWithReceipt(http, await waitAsPreferred(http, job));
    },
  }),
  route({
    ...admin,
    id: "list_all_drafts",
    method: "get",
    path: "/v1/admin/drafts",
    summary: "List the drafts and posts of all tenants, the last changed first",
    query: AdminDraftQuery,
    responses: { 200: ["A page", DraftList] },
    async handle({ context, query, baseUrl }): Promise<DraftList> {
      const drafts = await context.drafts.list({ state: query.waiting ? "waiting" : query.status }, query);
      return { drafts: drafts.map((draft) => describeDraft(context, draft, baseUrl)) };
    },
  }),
  decisionRoute(
    "approve",
    "Let a draft be published, exactly as its preview shows it",
    async ({ drafts, storage }, found, asSeen) => {
      await expectFiles(storage, found);
      return drafts.change(found.id, (draft) => approve(asSeen(draft)));
    },
  ),
  decisionRoute("reject", "Refuse a draft, or take its approval back", ({ drafts }, { id }, asSeen) =>
    drafts.change(id, (draft) => reject(asSeen(draft))),
  ),
  decisionRoute("erase", "Erase a draft's words and its preview for good. A post must be withdrawn first", eraseDraft),
  decisionRoute(
    "withdraw",
    "Take a post out of its feed, or make it a draft again in WordPress",
    async (context, draft, asSeen) => {
      // An order to publish that is still on its way would undo the withdrawal.
      const { job } =
        (draft.isGoingLive && (await context.ledger.jobs.findByRequestId(draft.tenant, publishIdOf(draft)))) || {};
      if (job?.status === "Pending")
        throw new Problem(
          "wrong_state",
          `${job.id} is publishing this draft. Wait for it to end or cancel it, and then withdraw the post.`,
        );
      return withdrawPost(context, asSeen(draft));
    },
  ),
];
