// A range input that reports while it is dragged. It sends one move at a time, and the latest once the server has
// answered, so a slow server is never buried under old moves.
const PATIENCE_MS = 1000;

export default function ({ parentElement, data, setStateValue }) {
  const input = parentElement.querySelector("input");
  const state = (input.state ??= { sent: null, waiting: false, next: null, timer: null });

  const show = () => {
    parentElement.querySelector("output").textContent = input.value;
  };
  const flush = () => {
    clearTimeout(state.timer);
    state.waiting = state.next !== null;
    if (!state.waiting) return;
    state.sent = `${Date.now()}-${Math.random()}`;
    setStateValue("move", { ...state.next, id: state.sent });
    state.next = null;
    state.timer = setTimeout(flush, PATIENCE_MS);
  };
  const move = () => {
    show();
    state.next = { value: Number(input.value), dragging: Boolean(state.held) };
    if (!state.waiting) flush();
  };

  input.oninput = move;
  input.onpointerdown = () => (state.held = true);
  input.onpointerup = input.onpointercancel = () => {
    state.held = false;
    move();
  };
  parentElement.querySelector("span").textContent = data.label;
  Object.assign(input, { min: data.low, max: data.high });
  if (data.answered === state.sent) flush();
  if (!state.waiting && !state.held) input.value = data.value;
  show();
}
