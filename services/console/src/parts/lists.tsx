import { Children, type PropsWithChildren, type ReactNode } from "react";
import { Card, type Titled } from "./basics.tsx";

interface ListProps extends Partial<Titled> {
  /** What it says when it has no rows. Without this, it is then left out. */
  none?: string;
  footer?: ReactNode;
}

/** A card of rows. */
export function List({ title, none, footer, children, ...heading }: ListProps): ReactNode {
  const rows = Children.toArray(children);
  if (rows.length === 0 && !none) return null;
  const list = (
    <ul className={title ? undefined : "card"}>{rows.length > 0 ? rows : <li className="empty">{none}</li>}</ul>
  );
  if (!title) return list;
  return (
    <Card title={title} {...heading}>
      {list}
      {footer && <p className="muted padded">{footer}</p>}
    </Card>
  );
}

interface RowProps extends PropsWithChildren {
  title?: ReactNode;
  note?: ReactNode;
  className?: string;
}

/** A title with a note below it. The children stand at its end. */
export function Row({ title, note, className = "", children }: RowProps): ReactNode {
  return (
    <li className={`row ${className}`}>
      <div className="grow">
        {title}
        {note && <div className="muted">{note}</div>}
      </div>
      {children}
    </li>
  );
}

export type Column<Item> = [name: string, cell: (item: Item) => ReactNode, className?: string];

export function Table<Item>({ columns, items }: { columns: Column<Item>[]; items: Item[] }): ReactNode {
  const cells = (Cell: "th" | "td", item?: Item): ReactNode =>
    columns.map(([name, cell, className]) => (
      <Cell key={name} className={className}>
        {item ? cell(item) : name}
      </Cell>
    ));
  return (
    <table>
      <thead>
        <tr>{cells("th")}</tr>
      </thead>
      <tbody>
        {items.map((item, at) => (
          <tr key={at}>{cells("td", item)}</tr>
        ))}
      </tbody>
    </table>
  );
}

interface FactsProps {
  of: Record<string, string | number | false | null | undefined>;
  className: string;
}

/** Values by their names, less those that are missing. */
export function Facts({ of, className }: FactsProps): ReactNode {
  const facts = Object.entries(of).filter(([, value]) => value);
  return (
    <dl className={className}>
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
