/** The browser's end of a `Channel`; `hds_widgets/widgets/private.py` says what it is for. */

/**
 * @typedef {object} Channel
 * @property {(content: object) => void} send
 * @property {(event: string, callback: (...parts: any[]) => void) => void} on
 * @property {(event: string, callback: (...parts: any[]) => void) => void} off
 */

/**
 * @typedef {object} Owner
 * @property {(name: "channel") => string} get
 * @property {{get_model: (id: string) => Promise<Channel>}} widget_manager
 */

/**
 * Answers reach `heard` and are kept nowhere else, least of all in a model.
 * @param {Owner} owner
 * @param {(answer: string, question: number) => void} heard
 */
export async function connect(owner, heard) {
  const channel = await owner.widget_manager.get_model(owner.get("channel").replace("IPY_MODEL_", ""));
  /** @param {{answer: string, question: number}} message */
  const listener = ({ answer, question }) => heard(answer, question);
  channel.on("msg:custom", listener);
  return {
    ask: (question = 0) => channel.send({ question }),
    close: () => channel.off("msg:custom", listener),
  };
}
