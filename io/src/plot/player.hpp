/// @file
/// The page that plays motions. Each <figure> holds a canvas and its motion as JSON.
#pragma once

#include <string_view>

namespace diffeo::io {

/// Its fields are the title, the style, the figures and the script.
inline constexpr std::string_view kPlayerPage = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
<nav>
<button id="play">Pause</button>
<input id="time" type="range" min="0" step="any" value="0" aria-label="Time">
<output id="clock"></output>
<select id="speed" aria-label="Speed">
<option value="1">1x</option><option value="0.5">0.5x</option><option value="0.2">0.2x</option>
</select>
</nav>
<main>
{2}</main>
<p>Drag a figure to turn the view.</p>
<script>{3}</script>
</html>
)";

inline constexpr std::string_view kPlayerStyle = R"(
body { font: 14px system-ui, sans-serif; color: #222; background: #fff; margin: 24px }
h1 { font-size: 18px }
p { color: #777 }
nav { display: flex; gap: 12px; align-items: center; max-width: 640px; margin-bottom: 16px }
button, output { width: 64px }
input { flex: 1 }
main { display: flex; flex-wrap: wrap; gap: 12px }
figure { margin: 0; width: 260px; text-align: center; overflow-wrap: anywhere }
canvas { width: 260px; height: 320px; border: 1px solid #ddd; cursor: grab; touch-action: none }
)";

inline constexpr std::string_view kPlayerScript = R"(
const [play, slider, clock, speed] =
  ["play", "time", "clock", "speed"].map((id) => document.getElementById(id));
const stages = [...document.querySelectorAll("figure")].map((figure) => ({
  canvas: figure.querySelector("canvas"),
  ...JSON.parse(figure.querySelector("script").textContent),
}));
const duration = Math.max(...stages.map((stage) => stage.seconds));
const [width, height, zoom, tile] = [260, 320, 0.22, 250];
let [time, playing, turn, tilt, before] = [0, true, 0.5, 0.2, null];

// The camera follows the root, and the floor slides by.
function draw({ canvas, seconds, starts, frames }) {
  const share = seconds > 0 ? Math.min(time / seconds, 1) : 0;
  const pose = frames[Math.round(share * (frames.length - 1))];
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineCap = "round";
  const onPage = ([x, y, z]) => {
    const [ahead, aside] = [x - pose[0], z - pose[2]];
    const right = ahead * Math.cos(turn) - aside * Math.sin(turn);
    const near = ahead * Math.sin(turn) + aside * Math.cos(turn);
    const up = y * Math.cos(tilt) - near * Math.sin(tilt);
    return [width / 2 + zoom * right, height - 50 - zoom * up];
  };
  const line = (from, to) => {
    pen.beginPath();
    pen.moveTo(...onPage(from));
    pen.lineTo(...onPage(to));
    pen.stroke();
  };

  pen.strokeStyle = "#e4e4e4";
  const [x, z] = [pose[0], pose[2]].map((place) => tile * Math.round(place / tile));
  for (let step = -3 * tile; step <= 3 * tile; step += tile) {
    line([x + step, 0, z - 3 * tile], [x + step, 0, z + 3 * tile]);
    line([x - 3 * tile, 0, z + step], [x + 3 * tile, 0, z + step]);
  }
  pen.strokeStyle = canvas.dataset.color;
  pen.lineWidth = 3;
  const point = (i) => pose.slice(3 * i, 3 * i + 3);
  starts.forEach((start, i) => start >= 0 && line(point(start), point(i)));
}

function tick(now) {
  if (playing && before !== null && duration > 0) {
    time = (time + (speed.value * (now - before)) / 1000) % duration;
    slider.value = time;
  }
  before = now;
  clock.value = `${time.toFixed(2)} s`;
  stages.forEach(draw);
  requestAnimationFrame(tick);
}

function setPlaying(on) {
  playing = on;
  play.textContent = on ? "Pause" : "Play";
}

slider.max = duration;
play.onclick = () => setPlaying(!playing);
slider.oninput = () => {
  setPlaying(false);
  time = slider.valueAsNumber;
};
for (const { canvas } of stages) {
  canvas.onpointermove = (event) => {
    if (!event.buttons) return;
    turn -= event.movementX / 100;
    tilt = Math.max(0, Math.min(1.2, tilt + event.movementY / 100));
  };
}
stages.forEach(draw);
requestAnimationFrame(tick);
)";

}  // namespace diffeo::io
