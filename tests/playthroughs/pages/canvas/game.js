// Stars fall over a landscape, and a click sets off a spark and a tone. `FAULT` plants a fault.
const { FAULT } = await import('./fault.js');
const canvas = document.querySelector('canvas');
const screen = canvas.getContext('2d');
const audio = new AudioContext();
const state = { stars: [], sparks: [], clicks: 0, order: [] };
window.game = state;

// The order in which these arrive decides where the stars start.
const load = (name) => new Promise((resolve) => {
  const image = new Image();
  image.onload = () => resolve(Object.assign(image, { x0: Math.random() }), state.order.push(name));
  image.src = `game/${name}.png`;
});
const tone = fetch('game/tone.wav').then((it) => it.arrayBuffer()).then((it) => audio.decodeAudioData(it));
const [land, star] = await Promise.all(['land', 'star'].map(load));
const buffer = await tone;
console.log('loaded', state.order, 'at', performance.now());

canvas.addEventListener('click', async ({ offsetX: x, offsetY: y }) => {
  state.clicks += 1;
  if (FAULT === 'error') null.spark();
  const image = await load('spark');
  state.sparks.push({ x: x + (FAULT === 'picture' ? 9 : 0), y, image, born: performance.now() });
  if (FAULT === 'sound') return;
  const source = new AudioBufferSourceNode(audio, { buffer });
  source.connect(audio.destination);
  source.start();
});
setInterval(() => state.stars.push({ x: Math.random() * 620, born: Date.now() }), 200);

requestAnimationFrame(function draw(now) {
  screen.drawImage(land, 0, 0, 640, 480);
  state.stars = state.stars.filter(({ born }) => Date.now() - born < 4000);
  for (const { x, born } of state.stars) screen.drawImage(star, x | 0, ((Date.now() - born) * 0.12) | 0);
  for (const { x, y, image, born } of state.sparks) if (now - born < 500) screen.drawImage(image, x, y);
  screen.fillText(`${state.clicks} clicks, ${land.x0.toFixed(3)}`, 8, 16);
  requestAnimationFrame(draw);
});
