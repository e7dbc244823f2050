// Watches the connection to the server: says when it stalls or is lost, and reloads the page when it is back.

const PERIOD = 1000; // milliseconds between heartbeats
const PATIENCE = 3000; // milliseconds without an answer, after which the user is told
const NOT_CONNECTED = -32099;
const LOST = "The connection to hopfloom is lost. This page will reconnect when it can. If hopfloom has stopped, start it again: it will offer your autosaved edits.";
const REPLACED = "The hopfloom of this page has stopped, and another answers here. Open the address that the new one printed.";

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const inTime = (promise) => Promise.race([promise.then(() => true, () => false), sleep(PATIENCE)]);
window.addEventListener("unhandledrejection", (event) => event.reason?.code === NOT_CONNECTED && event.preventDefault());

// Returns the function to call when a socket closes.
export function watchConnection(trame, canvas, onStalled) {
  const alive = `${trame.state.get("routes")}/alive`;
  const status = () => fetch(alive, { cache: "no-store", signal: AbortSignal.timeout(PATIENCE) }).then((answer) => answer.status, () => null);
  let lost = false;

  async function beat() {
    while (!lost) {
      // The answer is how many seconds the server has kept commands waiting.
      const answer = trame.trigger("heartbeat").then((seconds) => onStalled(1000 * seconds > PATIENCE));
      while (!lost && !(await inTime(answer))) {
        onStalled(true);
        // A server that answers a new request but not this one has lost the socket without closing it.
        if ((await status()) === 200 && !(await inTime(answer))) return reconnect();
        await sleep(PERIOD);
      }
      await sleep(PERIOD);
    }
  }

  async function reconnect() {
    if (lost) return;
    lost = true;
    // trame would put an endless spinner in place of the page.
    const notice = Object.assign(document.createElement("p"), { className: "card trouble", role: "alert", textContent: LOST });
    const cover = Object.assign(document.createElement("div"), { className: "lost" });
    cover.append(canvas, notice);
    document.body.append(cover);
    let answer;
    do {
      await sleep(PERIOD);
      answer = await status();
      if (answer === 410) return (notice.textContent = REPLACED);
    } while (answer !== 200);
    // trame has taken the token out of the address, and a notebook's frame may have no cookie.
    location.replace(`index.html?${new URLSearchParams({ secret: trame.config.secret ?? "" })}`);
  }

  trame.client.onConnectionClose(reconnect);
  beat();
  return reconnect;
}
