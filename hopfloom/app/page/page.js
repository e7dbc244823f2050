// What the page does by itself: keys, downloads, and telling the server which frame it has shown.
window.hopfloom = {
  start(trame) {
    const session = trame.client.getConnection().getSession();
    // A hidden tab gets no animation frames, so the world waits for it.
    session.subscribe("trame.rca.topic.stream", ([{ meta }]) =>
      requestAnimationFrame(() => trame.trigger("shown", [meta.number])),
    );

    session.subscribe("hopfloom.toast", ([message]) => {
      const toast = document.querySelector(".toast");
      toast.textContent = message;
      toast.animate({ visibility: ["visible", "visible"] }, 4000 + 40 * message.length);
    });

    // Tabs share one picture, which takes the size of the tab in use.
    const picture = document.querySelector("main");
    const claim = () => {
      const size = { w: picture.clientWidth, h: picture.clientHeight };
      if (!document.hidden) session.call("trame.rca.size", ["picture", "anonymous", size]);
    };
    picture.addEventListener("pointerenter", claim);
    window.addEventListener("focus", claim);
    document.addEventListener("visibilitychange", claim);

    document.addEventListener("keydown", (event) => {
      if (event.altKey || event.target.matches("input[type=number], input[type=text]")) return;
      if (event.key === "?") return void document.getElementById("help").togglePopover();
      const base = event.key === " " ? "Space" : event.key.replace("Arrow", "").replace(/^.$/, (c) => c.toUpperCase());
      const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (event.shiftKey ? "Shift+" : "") + base;
      const command = Object.entries(trame.state.get("commands")).find(([, command]) => command.key === key);
      if (!command) return;
      event.preventDefault();
      event.target.blur(); // or Space would also press the last button used
      trame.trigger("run", [command[0]]);
    });
  },

  // A slider shows the server's value, except under the user's hand, where late answers would pull it back.
  follow(slider, value) {
    if (slider && !slider.matches(":active")) slider.value = value;
  },

  // After a refusal, a field goes back to the value that holds.
  async submit(trame, form, name, field) {
    const value = field.type === "checkbox" ? field.checked : field.type === "text" || !field.value ? field.value : +field.value;
    await trame.trigger("run", [form, { [name]: value }]);
    field.value = trame.state.get("forms")[form].find((control) => control.name === name)?.value;
  },

  async download(trame, suffix) {
    document.getElementById("export").hidePopover();
    trame.trigger("run", ["pause"]);
    const content = await trame.trigger("file", [suffix]);
    const name = `${trame.state.get("scene").name}-${trame.state.get("now").tick}${suffix}`;
    if (content) trame.utils.download(name, content, "application/octet-stream");
  },
};
