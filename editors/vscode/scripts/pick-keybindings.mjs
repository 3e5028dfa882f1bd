// The key bindings of numbered mode: one for each row and each value of `nextword.pickKeys`.

const ROW_NUMBERS = [1, 2, 3, 4, 5, 6, 7, 8, 9];
const KEY_PREFIXES = { function: "f", alt: "alt+", ctrl: "ctrl+" };
const HAS_STRIP =
  "nextword.isStripExpected && parameterHintsVisible && editorTextFocus && !editorHasSelection";

export const pickKeybindings = ROW_NUMBERS.flatMap((rowNumber) => [
  // `^` lets the key type its character too, so the layout decides what is a digit: AZERTY needs Shift.
  ...["", "shift+", "numpad"].map((prefix) => ({
    key: prefix + rowNumber,
    when: HAS_STRIP,
    command: "^runCommands",
    // Without a selection, the first command only starts an undo step.
    args: { commands: ["editor.action.moveCarretLeftAction", "nextword.expectDigit"] },
  })),
  ...Object.entries(KEY_PREFIXES).map(([pickKeys, prefix]) => ({
    key: prefix + rowNumber,
    when: `${HAS_STRIP} && config.nextword.pickKeys == ${pickKeys} && nextword.rowCount >= ${rowNumber}`,
    command: "nextword.pick",
    args: rowNumber,
  })),
]);
