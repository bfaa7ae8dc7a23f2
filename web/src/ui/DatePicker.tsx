import { ActionIcon } from "@mantine/core";
import { IconCalendar } from "@tabler/icons-react";
import { useRef } from "react";

/** Opens the browser's calendar for a date that is typed as text. A time after the day is kept. */
export function DatePicker({ value, onPick }: { value: string; onPick: (value: string) => void }) {
  const native = useRef<HTMLInputElement>(null);
  const [, day = "", time = ""] = /^(\d{4}-\d\d-\d\d)(.*)/.exec(value) ?? [];
  const open = () => {
    native.current?.focus(); // Safari on a phone opens its calendar only so
    native.current?.showPicker();
  };
  return (
    <>
      <ActionIcon variant="subtle" color="gray" aria-label="Pick from a calendar" onClick={open}>
        <IconCalendar size={16} />
      </ActionIcon>
      <input
        ref={native}
        type="date"
        aria-label="Day"
        tabIndex={-1}
        className="date-picker"
        value={day}
        onChange={({ currentTarget }) => onPick(currentTarget.value && currentTarget.value + time)}
      />
    </>
  );
}
