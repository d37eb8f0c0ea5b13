import { type ReactNode, useLayoutEffect, useRef } from "react";

interface Props {
  label: string;
  /** A `sheet` stands at the side, and a `popup` in the middle. */
  look: "sheet" | "popup";
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is drawn. The browser keeps the focus inside, and gives it back afterwards. */
export function Dialog({ label, look, onClose, children }: Props): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector("input")?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className={look}
      aria-label={label}
      onCancel={onClose}
      onPointerDown={({ target }) => target === ref.current && onClose()}
    >
      <div>{children}</div>
    </dialog>
  );
}
