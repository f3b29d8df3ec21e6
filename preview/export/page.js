"use strict";

/** @param {string} id */
const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
/** @type {(x: number, least: number, most: number) => number} */
const clamp = (x, least, most) => Math.min(Math.max(x, least), most);
/** @type {{spans: number[], table: number[], shader: string, maps: string[], uniforms: Record<string, number[]>}} */
const vessel = JSON.parse(String(element("vessel").textContent));
const canvas = document.getElementsByTagName("canvas")[0];
const view = { turn: 0, tilt: 0.25, zoom: 1, lift: 0 };

/** @param {WebGL2RenderingContext} gl */
function linkProgram(gl) {
  const vertex = "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }";
  const fragment = `precision highp float; precision highp sampler2D;
    #define SHARED
    const int kSpans = ${vessel.spans.length / 8};
    ${vessel.shader}`;
  const program = /** @type {WebGLProgram} */ (gl.createProgram());
  for (const [type, source] of new Map([[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]])) {
    const shader = /** @type {WebGLShader} */ (gl.createShader(type));
    gl.shaderSource(shader, "#version 300 es\n" + source);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(String(gl.getShaderInfoLog(shader)));
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(String(gl.getProgramInfoLog(program)));
  gl.useProgram(program);
  return program;
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLProgram} program
 * @param {number} unit
 * @param {string} name
 * @param {number} minFilter
 * @param {number} magFilter
 */
function bindTexture(gl, program, unit, name, minFilter, magFilter) {
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, minFilter);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, magFilter);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
  gl.uniform1i(gl.getUniformLocation(program, name), unit);
}

/** @type {(gl: WebGL2RenderingContext, program: WebGLProgram, maps: HTMLImageElement[]) => void} */
function upload(gl, program, maps) {
  ["diffuse_map", "transmission_map", "reflection_map"].forEach((name, unit) => {
    bindTexture(gl, program, unit, name, gl.LINEAR_MIPMAP_LINEAR, gl.LINEAR);
    // With texImage2D, Chrome on Windows makes sRGB mipmaps on the processor, and the page freezes meanwhile.
    const { width, height } = maps[unit];
    gl.texStorage2D(gl.TEXTURE_2D, 32 - Math.clz32(Math.max(width, height)), gl.SRGB8_ALPHA8, width, height);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, gl.RGBA, gl.UNSIGNED_BYTE, maps[unit]);
    gl.generateMipmap(gl.TEXTURE_2D);
  });
  bindTexture(gl, program, maps.length, "lookup", gl.NEAREST, gl.NEAREST);
  const table = new Float32Array(vessel.table);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, table.length / 8, 2, 0, gl.RGBA, gl.FLOAT, table);
  gl.bindBufferBase(gl.UNIFORM_BUFFER, 0, gl.createBuffer());
  gl.bufferData(gl.UNIFORM_BUFFER, new Float32Array(vessel.spans), gl.STATIC_DRAW);
  if (gl.getError() !== gl.NO_ERROR) throw new Error("its maps are too large for this device");
}

/** @type {(gl: WebGL2RenderingContext, program: WebGLProgram, pixelsPerPoint: number) => void} */
function draw(gl, program, pixelsPerPoint) {
  const size = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(1, Math.round(side * pixelsPerPoint)));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  gl.viewport(0, 0, size[0], size[1]);
  const uniforms = {
    ...vessel.uniforms,
    span_count: [vessel.spans.length / 8],
    picture_size: size,
    view: [view.turn, view.tilt, view.zoom, view.lift],
    liquid: [Number(element("filling").value)],
    dark: [Number(element("dark").checked)],
  };
  for (const [name, value] of Object.entries(uniforms)) {
    const setter = [gl.uniform1fv, gl.uniform2fv, gl.uniform3fv, gl.uniform4fv][value.length - 1];
    setter.call(gl, gl.getUniformLocation(program, name), value);
  }
  // In bands, since a driver resets a slow device that is busy with one job for seconds.
  const rows = Math.ceil(5e5 / size[0]);
  gl.enable(gl.SCISSOR_TEST);
  for (let bottom = 0; bottom < size[1]; bottom += rows) {
    gl.scissor(0, bottom, size[0], rows);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.flush();
  }
}

// Returns the function to call when the view has changed. While the vessel moves, the resolution follows what the
// device can keep up with. Once it rests, one fine picture is drawn, and then nothing until the next change.
/** @type {(gl: WebGL2RenderingContext, program: WebGLProgram) => () => void} */
function startLoop(gl, program) {
  const movingBudgetMs = 50, restMs = 150, mostPixels = 5e6;
  let movingScale = devicePixelRatio, requested = false, resting = 0;
  /** @type {number | null} */
  let lastMs = null;
  const drawFine = () => {
    const most = Math.sqrt(mostPixels / (canvas.clientWidth * canvas.clientHeight));
    draw(gl, program, Math.min(Math.max(devicePixelRatio, 2), most));
    lastMs = null;
  };
  /** @param {number} nowMs */
  const frame = (nowMs) => {
    requested = false;
    const tookMs = lastMs === null ? movingBudgetMs : nowMs - lastMs;
    lastMs = nowMs;
    if (tookMs > 1.5 * movingBudgetMs) movingScale = Math.max(0.85 * movingScale, 0.5);
    if (tookMs < 0.5 * movingBudgetMs) movingScale = Math.min(1.05 * movingScale, Math.max(devicePixelRatio, 1.5));
    if (element("turning").checked) view.turn += Math.min(tookMs, 200) * 3e-4;
    draw(gl, program, movingScale);
    document.body.dataset.state = "drawn";
    if (element("turning").checked) changed();
    else resting = setTimeout(drawFine, restMs);
  };
  const changed = () => {
    clearTimeout(resting);
    if (!requested) requestAnimationFrame(frame);
    requested = true;
  };
  return changed;
}

/** @param {() => void} changed */
function listen(changed) {
  const move = ({ turn = 0, tilt = 0, zoom = 1, lift = 0 }) => {
    if (turn !== 0) element("turning").checked = false;
    view.turn += turn;
    view.tilt = clamp(view.tilt + tilt, -0.05, 1.5);
    view.zoom = clamp(view.zoom * zoom, 0.6, 12);
    const room = Math.max(0, 1 - 1 / view.zoom) / 2;
    view.lift = clamp(view.lift + lift, -room, room);
    changed();
  };
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointermove = (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    pointers.set(event.pointerId, event);
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    const [dx, dy] = [event.x - before.x, event.y - before.y].map((d) => d / canvas.clientHeight / view.zoom);
    /** @type {(a: PointerEvent, b: PointerEvent) => number} */
    const span = (a, b) => Math.hypot(a.x - b.x, a.y - b.y) + 1;
    if (other) move({ zoom: span(event, other) / span(before, other), lift: dy / 2 });
    else if (event.shiftKey) move({ lift: dy });
    else move({ turn: 4 * dx, tilt: 2 * dy });
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const zoom = Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) / 600);
    // Towards the height that the pointer is on.
    move({ zoom, lift: ((0.5 - event.y / canvas.clientHeight) * (1 - 1 / zoom)) / view.zoom });
  };
  /** @type {Record<string, Parameters<typeof move>[0]>} */
  const keys = {
    ArrowLeft: { turn: -0.1 }, ArrowRight: { turn: 0.1 }, ArrowUp: { tilt: -0.1 }, ArrowDown: { tilt: 0.1 },
    "+": { zoom: 1.2 }, "=": { zoom: 1.2 }, "-": { zoom: 1 / 1.2 },
  };
  document.onkeydown = (event) => {
    if (keys[event.key] && !event.ctrlKey && !event.metaKey && event.target !== element("filling")) move(keys[event.key]);
  };
  document.onchange = window.onresize = () => {
    document.body.classList.toggle("dark", element("dark").checked);
    changed();
  };
  canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
  canvas.addEventListener("webglcontextrestored", () => location.reload());
}

async function start() {
  const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
  if (!gl) throw new Error("this browser has no WebGL 2");
  const maps = await Promise.all(vessel.maps.map((src) => new Promise((onload, onerror) => {
    const image = new Image();
    Object.assign(image, { onload: () => onload(image), onerror, src });
  })));
  const program = linkProgram(gl);
  upload(gl, program, maps);
  /** @type {HTMLElement} */ (element("filling").parentElement).hidden = vessel.uniforms.opaque[0] > 0;
  element("turning").checked = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  const changed = startLoop(gl, program);
  listen(changed);
  changed();
}

start().catch((error) => {
  canvas.hidden = true;
  document.getElementsByTagName("footer")[0].remove();
  element("problem").hidden = false;
  element("problem").childNodes[0].textContent = `The vessel cannot be shown in 3D: ${error.message}.`;
  element("problem").getElementsByTagName("img")[0].src = vessel.maps[0];
});
