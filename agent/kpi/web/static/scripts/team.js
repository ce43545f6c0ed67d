// What only a team's server has: who is signed in, links to conversations, and feedback on answers.

import { post } from "./api.js";
import { button, dialog, field, toast } from "./controls.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { say } from "./text.js";

export const mayWriteMemory = (project) => project.me?.role !== "viewer";

export function account({ me }) {
  if (!me) return null;
  const notices = [me.problem && h("p.notice.warning", me.problem), !me.sees_all && h("p.notice", say("team.hidden_rows"))];
  return [...notices, h("a.account", { id: "account", href: "/account" }, icon("person"), h("span", me.name || me.email))];
}

export function shareButton({ project, id }) {
  const share = async () => {
    const { url } = await post(["conversations", id, "links"]);
    const link = h("input", { value: url, readonly: true, onfocus: () => link.select() });
    const submit = async () => {
      await navigator.clipboard.writeText(url);
      toast(say("copied"));
    };
    dialog({ title: say("team.share"), content: [h("p", say("team.share_text")), field(say("team.link"), link)], action: say("copy"), submit });
  };
  return project.me && button(".button.share", [icon("open"), say("team.share")], share);
}

export function feedback({ project, id }, answer) {
  const send = async (body) => {
    await post(["conversations", id, "answers", answer.id, "feedback"], body);
    fill(element, icon("check"), say("team.thanks"));
  };
  const wrong = () =>
    dialog({
      title: say("team.wrong_title"),
      content: field(say("team.cause"), h("input", { name: "cause", maxlength: 500, autofocus: true })),
      action: say("composer.send"),
      submit: ({ cause }) => send({ right: false, cause }),
    });
  const element = h(".feedback", say("team.was_it_right"), button(".button", say("team.right"), () => send({ right: true })), button(".button", say("team.wrong"), wrong));
  return project.me && answer.diagnosis && element;
}
