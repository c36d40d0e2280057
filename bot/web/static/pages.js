// A list's total, and the way to its other pages. The page is the last part of the address.

import { h } from "./dom.js";

export const pageOf = (visit) => Math.max(1, Number.parseInt(visit.argument) || 1);

export function pager(visit, { total, pages }) {
  const page = pageOf(visit);
  const link = (to, label) => [" · ", h("a", { href: `#${visit.name}/${to}` }, label)];
  return (
    (pages > 1 || page > 1) &&
    h(
      "p.note",
      {},
      `${total.toLocaleString("en")} in all · page ${page} of ${pages}`,
      page > 1 && link(Math.min(page - 1, pages), "Previous"),
      page < pages && link(page + 1, "Next"),
    )
  );
}
