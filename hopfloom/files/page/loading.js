// Unpacks the data and the library. writing.py joins the scripts of this folder into one module, beginning with this one.

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const ARRAYS = { uint8: Uint8Array, uint16: Uint16Array, int32: Int32Array };

async function inflated(text) {
  const packed = atob(text);
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = packed.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

// The inverse of `Arrays._add` in packing.py.
async function unpacked({ blob, type, columns, low, step }) {
  const planes = new Uint8Array(await (await inflated(data.blobs[blob])).arrayBuffer());
  const bytes = new Uint8Array(planes.length);
  const rowBytes = columns * ARRAYS[type].BYTES_PER_ELEMENT;
  const rows = planes.length / rowBytes;
  for (let plane = 0, i = 0; plane < rowBytes; plane++)
    for (let row = 0; row < rows; row++) bytes[row * rowBytes + plane] = planes[i++];
  const values = new ARRAYS[type](bytes.buffer);
  for (let i = columns; i < values.length; i++) values[i] += values[i - columns];
  if (!low) return values;
  return new Float32Array(values).map((value, i) => low[i % columns] + value * step);
}

async function withArrays(part) {
  const entries = Object.entries(part).map(async ([key, value]) => [key, value?.type ? await unpacked(value) : value]);
  return Object.fromEntries(await Promise.all(entries));
}

// The library is an AMD module, which hands itself to `define`.
let THREE;
window.define = (name, needs, make) => ({ THREE } = make().ThreeJsProvider);
const library = document.createElement("script");
library.textContent = await (await inflated(data.library)).text();
document.head.append(library);
document.querySelectorAll("style ~ style").forEach((style) => style.remove()); // those of K3D's own controls
THREE.ColorManagement.enabled = true; // as three.js has it before K3D turns it off
