// The cast, with a thumbnail of each member that has a look.

import { element } from "../site.js";
import { note } from "./table.js";

export const memberKey = ({ library, member }) => `${library}-${member}`;

export const memberTitle = ({ library, member, name }) => [library > 1 ? `${member} of cast ${library}` : member, name].filter(Boolean).join(" ");

/** `open` shows a member's script. */
export function cast({ members }, open) {
  const tile = (member) => {
    const look = member.thumbnail ? element("img", { src: member.thumbnail, alt: "", loading: "lazy" }) : member.kind;
    const made = element(
      "li",
      { tabIndex: -1, title: `${memberTitle(member)}: ${member.kind}` },
      element("span", { className: "look" }, look),
      element("span", { className: "clip" }, memberTitle(member)),
      member.script && element("button", { className: "quiet", onclick: () => open(member) }, "Script"),
    );
    made.dataset.member = memberKey(member);
    return made;
  };
  return members.length > 0 ? element("ul", { className: "cast" }, members.map(tile)) : note("The movie's own file has no members.");
}
