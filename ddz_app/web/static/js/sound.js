// Every sound is synthesised: Web Audio for music and effects, the system's voice for the calls.

import { art, fill, recall, remember } from "./dom.js";
import { language } from "./language.js";

// A tune on the pentatonic scale, as semitones above D; null is a rest.
const TUNE = [
  ...[7, 9, 12, 9, 7, null, 4, 7, 9, 7, 4, 2, 4, null, null, null],
  ...[0, 2, 4, 7, 9, null, 12, 9, 7, 4, 2, 4, 0, null, null, null],
  ...[12, 14, 16, 14, 12, null, 9, 12, 14, 12, 9, 7, 9, null, null, null],
  ...[4, 7, 9, 12, 7, null, 4, 2, 0, 2, 4, 2, 0, null, null, null],
];
const BASS = [-12, -15, -17, -12];
const BEAT_MS = 290;

let muted = recall("muted", false);
/** @type {AudioContext | null} */
let audio = null;
let musicTimer = 0;

// Browsers allow sound only after a gesture.
for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, () => (audio ??= new AudioContext()).resume());
// Safari speaks only once speech has begun inside a gesture.
addEventListener("click", () => window.speechSynthesis?.speak(new SpeechSynthesisUtterance("")), { once: true, capture: true });

/** @param {AudioScheduledSourceNode} source @param {AudioNode} last @param {number} volume @param {number} seconds */
function sound(source, last, volume, seconds, delay = 0) {
  const { context } = source;
  const start = context.currentTime + delay;
  const gain = new GainNode(context, { gain: 0 });
  gain.gain.setValueAtTime(0, start).linearRampToValueAtTime(volume, start + 0.008);
  gain.gain.exponentialRampToValueAtTime(0.0001, start + seconds);
  last.connect(gain).connect(context.destination);
  source.start(start);
  source.stop(start + seconds);
}

/** @param {number} semitones @param {number} volume @param {number} seconds */
function pluck(semitones, volume, seconds, delay = 0) {
  if (muted || !audio) return;
  const string = new OscillatorNode(audio, { type: "triangle", frequency: 293.66 * 2 ** (semitones / 12) });
  sound(string, string, volume, seconds, delay);
}

/** @param {number} frequency @param {number} volume @param {number} seconds */
function rustle(frequency, volume, seconds, delay = 0) {
  if (muted || !audio) return;
  const buffer = audio.createBuffer(1, Math.ceil(audio.sampleRate * seconds), audio.sampleRate);
  buffer.copyToChannel(new Float32Array(buffer.length).map(() => Math.random() * 2 - 1), 0);
  const noise = new AudioBufferSourceNode(audio, { buffer });
  sound(noise, noise.connect(new BiquadFilterNode(audio, { type: "bandpass", frequency })), volume, seconds, delay);
}

/** @param {number[]} notes */
const phrase = (notes, gap = 0.13) => notes.forEach((note, at) => pluck(note, 0.16, 0.5, at * gap));

export const sounds = {
  select: () => pluck(24, 0.08, 0.07),
  play: () => rustle(1800, 0.35, 0.09),
  deal: () => Array.from({ length: 17 }, (_, at) => rustle(3000, 0.2, 0.05, at * 0.07)),
  sweep: () => rustle(900, 0.4, 0.9),
  blast: () => rustle(90, 2.5, 1.3, 0.45),
  kick: () => rustle(160, 1.6, 0.16),
  crowd: () => rustle(700, 0.5, 2),
  warning: () => phrase([21, 16, 21, 16]),
  win: () => phrase([0, 4, 7, 12, 16, 19]),
  lose: () => phrase([7, 4, 2, -3], 0.22),
};

/** @param {string} words @param {boolean} high */
export function speak(words, high) {
  if (muted || !("speechSynthesis" in window)) return;
  const utterance = new SpeechSynthesisUtterance(words);
  utterance.lang = language === "zh" ? "zh-CN" : "en-GB";
  utterance.voice = speechSynthesis.getVoices().find((voice) => voice.localService && voice.lang.startsWith(language)) ?? null;
  utterance.pitch = high ? 1.4 : 0.8;
  utterance.rate = 1.15;
  speechSynthesis.cancel(); // Cut off the last announcement, so that this one is not late.
  speechSynthesis.speak(utterance);
}

/** @param {boolean} on */
export function playMusic(on) {
  let beat = 0;
  clearInterval(musicTimer);
  if (!on) return;
  musicTimer = setInterval(() => {
    if (document.hidden) return;
    const note = TUNE[beat % TUNE.length];
    if (note !== null) pluck(note, 0.045, 0.9);
    if (beat % 4 === 0) pluck(BASS[(beat / 4) % BASS.length], 0.04, 1.3);
    beat += 1;
  }, BEAT_MS);
}

/** @param {HTMLElement} element */
export function setUpMute(element) {
  const show = () => {
    fill(element, art(muted ? "muted" : "sound"));
    element.ariaPressed = String(muted);
  };
  element.addEventListener("click", () => {
    muted = !muted;
    remember("muted", muted);
    window.speechSynthesis?.cancel();
    show();
  });
  show();
}
