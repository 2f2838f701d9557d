import type { TopicSearch } from "@onetake/publishing";
import type { LaneWaits } from "./lane-waits.ts";
import type { ApiParts } from "./parts.ts";
import type { tenantLimits } from "./tenant-limit.ts";

export interface ApiContext extends ApiParts {
  laneWaits: LaneWaits;
  topics: TopicSearch;
  limits: ReturnType<typeof tenantLimits>;
}
