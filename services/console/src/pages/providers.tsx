import { ProviderList } from "@onetake/contracts";
import type { ReactNode } from "react";
import { request } from "../api.ts";
import { useChange, useLive, useSummary } from "../live.ts";
import { Card, Loaded, Page } from "../parts/basics.tsx";
import { Alert } from "../parts/messages.tsx";
import { ProcessesCard } from "../parts/processes.tsx";
import { MissingProviderRow, ProviderRow, WaitingJobs } from "../parts/provider-row.tsx";
import { RoomCard } from "../parts/room.tsx";
import { t } from "../words/index.ts";

export function ProvidersPage(): ReactNode {
  const { error, run } = useChange();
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
      <Loaded from={useLive("admin/providers", ProviderList)}>
        {({ providers, missing, kinds }) => (
          <>
            <ul className="card">
              {missing.map((each) => (
                <MissingProviderRow key={each.name} {...each} />
              ))}
              {providers.map((provider) => (
                <ProviderRow key={provider.name} provider={provider}>
                  {toggle(provider.name, `admin/providers/${encodeURIComponent(provider.name)}`, provider.enabled)}
                </ProviderRow>
              ))}
            </ul>
            <Card title={t.jobKinds}>
              <ul>
                {kinds.map(({ kind, enabled, waiting }) => (
                  <li key={kind} className="row">
                    <div className="grow">
                      {t.kinds[kind]}
                      {waiting && (
                        <p className="muted">
                          <WaitingJobs {...waiting} />
                        </p>
                      )}
                    </div>
                    {toggle(t.kinds[kind], `admin/kinds/${kind}`, enabled)}
                  </li>
                ))}
              </ul>
            </Card>
          </>
        )}
      </Loaded>
      {summary && <RoomCard summary={summary} />}
      <ProcessesCard />
    </Page>
  );
}
