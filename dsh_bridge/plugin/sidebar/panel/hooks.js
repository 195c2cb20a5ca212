// Reading from and writing to the service, on behalf of the panel's one conversation.

import { React, t } from "./host.js";
import { call, Failure } from "./route-client.js";

/**
 * @import { Feed, Topic } from "./feed.js"
 * @import { Replies } from "./replies.js"
 * @typedef {{ conversation: string, feed: Feed }} Binding
 */

// After this long, the user is told that a change may or may not have been made.
const DOUBT_MS = 3000;

export const Bound = React.createContext(/** @type {Binding} */ ({}));
/** Whether the top of the panel is saying that the service cannot be used. */
export const OutageShown = React.createContext(false);

/**
 * The reply to a call, read again whenever one of `topics` changes. A reply to other values, or
 * for a panel that has gone, is dropped. While new values load, the last reply stays, with
 * `current` false, so that typing does not blank the screen.
 * @template {keyof Replies} Name
 * @param {Name} name
 * @param {object | undefined} values Undefined while they are not known yet.
 * @param {Topic[]} topics
 * @returns {{ reply?: Replies[Name], failure?: Failure, current: boolean }}
 */
export function useReply(name, values, topics) {
  const { conversation, feed } = React.useContext(Bound);
  const question = JSON.stringify(values);
  const [last, setLast] = React.useState(
    /** @type {{ question?: string, reply?: Replies[Name], failure?: Failure }} */ ({}),
  );
  React.useEffect(() => {
    if (!values) return;
    const leaving = new AbortController();
    const load = oneAtATime(async () => {
      const outcome = await call(conversation, name, values, leaving.signal).then(
        (reply) => ({ reply }),
        (failure) => ({ failure }),
      );
      if (leaving.signal.aborted) return;
      setLast((old) => ({
        ...(old.question === question && { reply: old.reply }),
        question,
        ...outcome,
      }));
    });
    load();
    const unsubscribe = feed.subscribe(topics, load);
    return () => {
      leaving.abort();
      unsubscribe();
    };
  }, [question]);
  const current = values !== undefined && last.question === question;
  return { reply: last.reply, failure: current ? last.failure : undefined, current };
}

/**
 * However often it is asked while `work` runs, it runs once more: an import's flood of changes
 * neither piles up calls nor starves the screen.
 * @param {() => Promise<void>} work
 */
function oneAtATime(work) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await work();
    }
    running = false;
  };
}

/** Changes made by the user, one at a time. `write` resolves to whether the change was made. */
export function useWriter() {
  const { conversation, feed } = React.useContext(Bound);
  const writing = React.useRef(false);
  const [busy, setBusy] = React.useState(false);
  const [failed, setFailed] = React.useState(
    /** @type {{ failure: Failure, retry: () => void } | undefined} */ (undefined),
  );
  /**
   * @param {keyof Replies} name
   * @param {object} values
   * @returns {Promise<boolean>}
   */
  async function write(name, values) {
    if (writing.current) return false;
    writing.current = true;
    setBusy(true);
    setFailed(undefined);
    const unanswered = { failure: new Failure({ code: "no_answer_yet" }), retry: () => {} };
    const doubt = setTimeout(() => setFailed(unanswered), DOUBT_MS);
    try {
      await call(conversation, name, values);
      setFailed(undefined);
      return true;
    } catch (failure) {
      setFailed({ failure: /** @type {Failure} */ (failure), retry: () => write(name, values) });
      return false;
    } finally {
      clearTimeout(doubt);
      writing.current = false;
      setBusy(false);
      feed.announce();
    }
  }
  return { write, busy, failure: failed?.failure, retry: failed?.retry };
}

/** Paging through a list whose page length is the service's to choose. */
export function usePages() {
  const [offsets, setOffsets] = React.useState([0]);
  const offset = offsets[offsets.length - 1];
  const previous = offset > 0 ? () => setOffsets(offsets.slice(0, -1)) : undefined;
  /**
   * What `Pager` needs for the page that is on show.
   * @param {import("./replies.js").Listing<unknown>} page
   * @param {boolean} current Whether it is the page that was last asked for.
   */
  function through({ items, nextOffset, total }, current) {
    // The last page may have been emptied since.
    if (current && items.length === 0) previous?.();
    return {
      hidden: offset === 0 && nextOffset === null,
      label: t("range.rows", { first: offset + 1, last: offset + items.length, total }),
      previous,
      next:
        nextOffset === null || !current ? undefined : () => setOffsets([...offsets, nextOffset]),
    };
  }
  return { offset, through };
}
