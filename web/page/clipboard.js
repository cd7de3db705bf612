// Copies text for the viewer.

import { find } from "./dom.js";

/**
 * Puts text on the clipboard, or else shows it for the user to copy. A page on plain http has no clipboard, and a
 * browser may deny access to the clipboard.
 * @param {string} text
 */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    const dialog = find("#copy", HTMLDialogElement);
    const field = find("#copied", HTMLTextAreaElement);
    find("#close-copy", HTMLButtonElement).onclick = () => dialog.close();
    field.value = text;
    dialog.showModal();
    field.select();
  }
}
