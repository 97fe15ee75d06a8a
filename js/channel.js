/** The browser's end of a `Channel`; `hds_widgets/widgets/scripts.py` says what it is for. */

/**
 * @typedef {object} Channel
 * @property {(content: object) => void} send
 * @property {(event: string, callback: (...parts: any[]) => void) => void} on
 * @property {(event: string, callback: (...parts: any[]) => void) => void} off
 */

/**
 * @typedef {object} Script
 * @property {(name: "channel") => string} get
 * @property {{get_model: (id: string) => Promise<any>}} widget_manager
 */

/**
 * @param {Script} script
 * @returns {Promise<any>}
 */
export const channelOf = (script) => script.widget_manager.get_model(script.get("channel").replace("IPY_MODEL_", ""));

/**
 * Answers reach `heard` and are kept nowhere else, least of all in a model. Other messages reach `told`.
 * @param {Channel} channel
 * @param {(answer: string, question: number) => void} heard
 * @param {(message: any, buffers: DataView<ArrayBuffer>[]) => void} [told]
 */
export function listen(channel, heard, told) {
  /** @type {(message: {answer?: string, question: number}, buffers: DataView<ArrayBuffer>[]) => void} */
  const listener = (message, buffers) =>
    message.answer === undefined ? told?.(message, buffers) : heard(message.answer, message.question);
  channel.on("msg:custom", listener);
  return {
    ask: (question = 0) => channel.send({ question }),
    close: () => channel.off("msg:custom", listener),
  };
}
