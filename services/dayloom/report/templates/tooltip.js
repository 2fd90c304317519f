// One tooltip for every element with a `data-tip`, on hover or on a tap.

const tooltip = document.getElementById("tooltip");

function showTooltip(text, x, y) {
  tooltip.textContent = text;
  tooltip.hidden = false;
  const { width, height } = tooltip.getBoundingClientRect();
  const rightmost = document.documentElement.clientWidth - width - 4;
  tooltip.style.left = `${Math.max(4, Math.min(x - width / 2, rightmost))}px`;
  tooltip.style.top = `${y > height + 16 ? y - height - 12 : y + 20}px`;
}

function hideTooltip() {
  tooltip.hidden = true;
}

function followPointer(event) {
  const text = event.target.closest("[data-tip]")?.dataset.tip;
  if (text) {
    showTooltip(text, event.clientX, event.clientY);
  } else {
    hideTooltip();
  }
}

document.addEventListener("pointermove", followPointer);
document.addEventListener("pointerdown", followPointer);
document.addEventListener("pointercancel", hideTooltip);
document.addEventListener("wheel", hideTooltip, { passive: true });
document.addEventListener("focusout", hideTooltip);
