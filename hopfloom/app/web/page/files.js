// Files to and from the server.

// A window's name outlasts a reload, so the tab still knows the files that it asked for.
if (!window.name.startsWith("hopfloom-")) window.name = `hopfloom-${Math.random()}`;

export function fileCommands(trame, ui, toast) {
  const address = (route, query) => `${trame.state.get("routes")}/${route}?${new URLSearchParams(query)}`;
  const started = new Set();

  // Gives nothing if it fails. With status 409 the server has already said why.
  async function request(method, route, query, body) {
    const response = await fetch(address(route, query), { method, body }).catch(() => null);
    if (response?.ok) return response;
    if (response?.status === 413) toast("That file is larger than the proxy in front of hopfloom allows.", true);
    else if (response?.status !== 409) toast(`The ${route} failed: ${response ? `status ${response.status}` : "no answer came"}.`, true);
  }

  const files = {
    choose(query) {
      const chooser = Object.assign(document.createElement("input"), { type: "file" });
      chooser.onchange = () => files.upload(chooser.files[0], query);
      chooser.click();
    },

    upload: (file, query) => file && request("POST", "upload", { name: file.name, ...query }, file),

    // The file joins `ready_files` once it is made.
    download(suffix) {
      const stem = suffix === ".json" ? "palette" : `${trame.state.get("scene").name.replace(/\.\w+$/, "")}-${ui.now.tick}`;
      request("POST", "download", { suffix, name: stem + suffix, tab: window.name });
    },

    collect({ key, name }) {
      started.add(key);
      Object.assign(document.createElement("a"), { href: address("download", { key }), download: name }).click();
    },

    collectIfOwn: (file) => file.tab === window.name && !started.has(file.key) && files.collect(file),
    discard: ({ key }) => request("DELETE", "download", { key }),

    async copyScene() {
      const order = await request("POST", "download", { suffix: ".toml" });
      const response = order && (await request("GET", "download", { key: await order.text() }));
      if (!response) return;
      try {
        await navigator.clipboard.writeText(await response.text());
        toast("The scene is on the clipboard.", false);
      } catch {
        toast("This browser keeps the page from the clipboard. Export the scene as .toml instead.", true);
      }
    },
  };
  return files;
}
