import { ProviderList } from "@onetake/contracts";
import type { ReactNode } from "react";
import { request } from "../api.ts";
import { useChange, useProviders, useSummary } from "../live.ts";
import { Loading, Page } from "../parts/basics.tsx";
import { List, Row } from "../parts/lists.tsx";
import { Alert } from "../parts/messages.tsx";
import { ProcessesCard } from "../parts/processes.tsx";
import { missingProviderRow, ProviderRow, waitingText } from "../parts/provider-row.tsx";
import { RoomCard } from "../parts/room.tsx";
import { t } from "../words/index.ts";

export function ProvidersPage(): ReactNode {
  const { error, run } = useChange();
  const list = useProviders();
  const summary = useSummary().data;
  const toggle = (label: string, path: string, enabled: boolean): ReactNode => (
    <button
      role="switch"
      aria-label={label}
      aria-checked={enabled}
      onClick={() => run(() => request("PUT", path, ProviderList, { enabled: !enabled }))}
    />
  );
  return (
    <Page title={t.pages.providers} hint={t.switchHint}>
      <Alert error={error} />
      <Loading of={list} />
      <List>
        {list.data?.missing.map(missingProviderRow)}
        {list.data?.providers.map((provider) => (
          <ProviderRow key={provider.name} provider={provider}>
            {toggle(provider.name, `admin/providers/${encodeURIComponent(provider.name)}`, provider.enabled)}
          </ProviderRow>
        ))}
      </List>
      <List title={t.jobKinds}>
        {list.data?.kinds.map(({ kind, enabled, waiting }) => (
          <Row key={kind} title={t.kinds[kind]} note={waiting && waitingText(waiting)}>
            {toggle(t.kinds[kind], `admin/kinds/${kind}`, enabled)}
          </Row>
        ))}
      </List>
      {summary && <RoomCard summary={summary} />}
      <ProcessesCard />
    </Page>
  );
}
