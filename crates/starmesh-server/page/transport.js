// The controls of playback above the chart, and the video's panel beside it.

import { changed } from "./changes.js";
import { Clock } from "./clock.js";
import { guarded } from "./dialogs.js";
import { $, button, clipped, element, render, setText } from "./dom.js";
import { count, quoted, shellWord } from "./format.js";
import { screen } from "./screen.js";
import { frequency } from "./spectrogram.js";
import { USUAL_RATE } from "./video.js";

/** @import { Media } from "./media.js" */
/** @import { Session } from "./session.js" */

/** How many times slower than life, and how many times narrower than the whole band. */
const SLOWINGS = [1 / 2, 1, 2, 4, 10, 16];
const ZOOMS = [1, 2, 4, 8, 16, 32];

/** @type {(current: () => Session) => void} */
export function buildControls(current) {
  let isByPointer = false;
  /** @type {(action: (media: Media) => unknown) => () => Promise<void>} After a click, keys go to the chart again. */
  const act = (action) =>
    guarded(() => {
      if (isByPointer) $("chart").focus({ preventScroll: true });
      changed();
      return action(current().media);
    });
  /** @type {(id: string, title: string, choice: "isLooping" | "isMuted" | "hasPoints") => HTMLElement} */
  const toggle = (id, title, choice) =>
    button({ id, onclick: act((media) => media.choose({ [choice]: !media.choices[choice] })) }, title);
  /** @type {(direction: number, ariaLabel: string, key: string) => HTMLElement} */
  const stepper = (direction, ariaLabel, key) => {
    const onclick = act(({ player }) => player.step(direction, false));
    return button({ ariaLabel, title: `${ariaLabel} (${key})`, onclick }, direction < 0 ? "‹" : "›");
  };
  const onPlay = act(({ player }) => (player.isPlaying ? player.stop() : player.play()));
  const onSpeed = act((media) => {
    media.choose({ speed: Number($("speed").value) });
    media.player.resume();
  });
  const onZoom = act((media) => media.choose({ zoom: Number($("band").value) }));
  const onFile = act(({ video }) => {
    const [file] = $("video-file").files;
    $("video-file").value = "";
    return file && video.replace(file);
  });
  const onOffset = guarded(() => {
    const [{ video }, offset] = [current().media, $("offset").valueAsNumber];
    if (!Number.isFinite(offset)) $("offset").value = video.offset;
    return Number.isFinite(offset) && offset !== video.offset && video.setOffset(offset);
  });
  const speeds = SLOWINGS.map((times) => new Option(times > 1 ? `1/${times}×` : `${1 / times}×`, `${1 / times}`));
  const offset = element("input", { id: "offset", type: "number", step: "any", onchange: onOffset });
  offset.onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    onOffset();
    $("chart").focus({ preventScroll: true });
  };
  const title = "The video's time at the first row";

  $("transport").append(
    button({ id: "play", title: "Shift+Space", ariaKeyShortcuts: "Shift+Space", onclick: onPlay }),
    toggle("loop", "Loop", "isLooping"),
    element("select", { id: "speed", ariaLabel: "Speed", title: "Speed", onchange: onSpeed }, ...speeds),
    element("select", { id: "band", ariaLabel: "Frequencies", title: "Frequencies", onchange: onZoom }),
    button({ id: "add-video", className: "plain", onclick: () => $("video-file").click() }, "Add a video"),
    element("input", { id: "video-file", type: "file", accept: "video/*,.mkv", hidden: true, onchange: onFile }),
  );
  $("video").append(
    element(
      "div",
      { id: "screen" },
      screen.video,
      screen.overlay,
      element("div", { id: "video-note", role: "status" }),
    ),
    element(
      "div",
      { className: "line" },
      stepper(-1, "Previous frame", ","),
      stepper(1, "Next frame", "."),
      element("span", { id: "frame", className: "clip" }),
      toggle("points", "Points", "hasPoints"),
      toggle("mute", "Mute", "isMuted"),
    ),
    element(
      "div",
      { className: "line" },
      element("label", { title }, "Offset ", offset, " s"),
      Object.assign(clipped("", "small"), { id: "video-name" }),
      button(
        { className: "plain", ariaLabel: "Remove the video", onclick: act(({ video }) => video.remove()) },
        "Remove",
      ),
    ),
  );
  screen.video.ondblclick = act(() => $("video").classList.toggle("large"));
  for (const group of [$("transport"), $("video")]) {
    group.onpointerdown = group.onkeydown = (/** @type {Event} */ { type }) => void (isByPointer = type !== "keydown");
  }
}

/** @type {(session: Session) => void} */
export function showControls({ source, media }) {
  const { player, video, soundRate, choices } = media;
  for (const id of ["play", "loop", "speed", "autoplay-choice"]) $(id).hidden = !soundRate && !video.record;
  $("band").hidden = !soundRate;
  $("add-video").hidden = source.kind !== "recording" || video.record !== null;
  $("video").hidden = !video.record;
  setText($("play"), player.isPlaying ? "Stop" : "Play");
  $("loop").ariaPressed = `${choices.isLooping}`;
  render($("band"), soundRate, () =>
    ZOOMS.map((zoom) => new Option(`to ${frequency((soundRate ?? 0) / 2 / zoom)}`, `${zoom}`)),
  );
  for (const [id, value] of Object.entries({ speed: choices.speed, band: choices.zoom })) {
    // Setting it would close its list.
    if ($(id).value !== `${value}` && document.activeElement !== $(id)) $(id).value = value;
  }
  if (video.record) showVideo(media, video.record);
}

/** @type {(media: Media, record: import("./video.js").VideoRecord) => void} */
function showVideo(media, record) {
  const { video, points, choices, timebase } = media;
  const hasPicture = !timebase || screen.follow(media);
  const note = troubleWith(media, record) ?? (hasPicture ? [] : ["The video has no picture at this time."]);
  render($("video-note"), note, () => [
    ...note.map((text, place) => element(place === 1 ? "pre" : "p", {}, text)),
    ...(note.length > 1 ? [button({ onclick: () => $("video-file").click() }, "Choose a video")] : []),
  ]);
  screen.drawPoints(media);
  const { frame } = screen;
  const time = new Clock("elapsed").format(video.frames.seconds(frame ?? 0), 0.001);
  setText($("frame"), frame === null || note.length ? "" : `Frame ${count(frame)} · ${time}`);
  const guess = record.frames || !record.ticket ? "" : `${USUAL_RATE} fps is a guess: `;
  const remux = "The file does not state its rate. ffmpeg -i FILE -c copy NEW.mp4 makes one that does.";
  setText($("video-name"), guess + record.name);
  $("video-name").title = guess ? remux : record.name;
  $("video-name").classList.toggle("doubt", !!guess);
  $("points").hidden = !points?.pairs.length;
  $("points").ariaPressed = `${choices.hasPoints}`;
  $("mute").ariaPressed = `${choices.isMuted}`;
  if (document.activeElement !== $("offset") && $("offset").value !== `${video.offset}`)
    $("offset").value = video.offset;
}

/**
 * What is wrong, and the command that mends it.
 * @type {(media: Media, record: import("./video.js").VideoRecord) => string[] | undefined}
 */
function troubleWith({ video }, { name, ticket }) {
  if (!ticket) {
    const command = `starmesh annotate FILE --video FOLDER/${shellWord(name)}`;
    return [`${quoted(name)} is no longer where it was. Put it back, or say where it is:`, command];
  }
  if (!screen.hasFailed) return undefined;
  if (video.isInDoubt) return ["Opening the video…"];
  const converted = name.replace(/\.\w+$/, /\.mp4$/i.test(name) ? ".h264.mp4" : ".mp4");
  const [from, to] = [name, converted].map((name) => shellWord(/^-|:/.test(name) ? `./${name}` : name));
  const command = `ffmpeg -i ${from} -c:v libx264 -pix_fmt yuv420p -g 30 ${to}`;
  return [`This browser cannot play ${quoted(name)}. Convert it, and choose the new file:`, command];
}
