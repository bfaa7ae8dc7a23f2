import "./search.css";
import { Loader, Modal, Text, TextInput } from "@mantine/core";
import { IconSearch } from "@tabler/icons-react";
import { type KeyboardEvent, useEffect, useId, useMemo, useState } from "react";
import { ConnectDialog } from "@/connections/ConnectDialog";
import { useMe } from "@/session/me";
import { notify, plural, useMinWidth } from "@/ui";
import { anyService, type Entry } from "./entries";
import { searchOver } from "./rank";

type Props = {
  title: string;
  /** Names the input. */
  hint: string;
  placeholder: string;
  entries: Entry[];
  loading: boolean;
  /** Says what could not be listed. */
  trouble: string;
  onClose: () => void;
};

const mostInGroup = 50;

/** A list to search and pick from by keyboard, which connects what an entry lacks. */
export function Search(props: Props) {
  const admin = useMe().holds("admin");
  const [search, setSearch] = useState("");
  const [connecting, setConnecting] = useState<Entry>();
  const [opener] = useState(document.activeElement as HTMLElement | null);

  function close() {
    props.onClose();
    opener?.focus({ preventScroll: true });
  }
  function finish({ pick }: Entry, service?: string) {
    close();
    return pick?.(service);
  }
  function choose(entry: Entry) {
    if (entry.connect && admin) return setConnecting(entry);
    if (entry.connect) notify(`Only an admin can connect ${entry.connect.label}. Ask for it under the name ${entry.connect.name}.`);
    if (entry.pick) void finish(entry);
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: keys must not reach a dialog beneath
    <div className="search-host" onKeyDown={(event) => event.key !== "Tab" && event.stopPropagation()}>
      {connecting?.connect ? (
        <ConnectDialog
          form={connecting.connect}
          onSaved={(service) => (connecting.pick ? finish(connecting, service) : setSearch(service))}
          onClose={() => setConnecting(undefined)}
        />
      ) : (
        <Box {...props} onClose={close} search={search} onSearch={setSearch} onChoose={choose} />
      )}
    </div>
  );
}

type BoxProps = Props & { search: string; onSearch: (text: string) => void; onChoose: (entry: Entry) => void };

function Box({ title, hint, placeholder, entries, loading, trouble, onClose, search, onSearch, onChoose }: BoxProps) {
  const id = useId();
  const find = useMemo(() => searchOver(entries), [entries]);
  const typed = search.trim() !== "";
  const found = useMemo(() => (typed ? find(search) : entries.filter(({ group }) => group)), [entries, find, search, typed]);
  const none = typed && found.length === 0 && !loading;
  const listed = none ? entries.filter(({ group }) => group === anyService) : found;
  const groups = [...Map.groupBy(listed, ({ group = "" }) => (typed && !none ? "" : group))];
  const shown = groups.flatMap(([, each]) => each.slice(0, mostInGroup));
  // By name, so that it stays where it is while more entries arrive.
  const [activeName, activate] = useState<string>();
  const active = shown.find(({ name }) => name === activeName) ?? shown[0];
  const idOf = (entry: Entry) => `${id}-${shown.indexOf(entry)}`;
  const activeId = active && idOf(active);

  // biome-ignore lint/correctness/useExhaustiveDependencies: another search starts at the top again
  useEffect(() => void document.getElementById(activeId ?? "")?.scrollIntoView({ block: "nearest" }), [activeId, search]);

  // Enter may be pressed before all is listed, and must not then pick what merely came first.
  const [entered, setEntered] = useState(false);
  useEffect(() => {
    if (!entered || (loading && typed && active?.name.toLowerCase() !== search.trim().toLowerCase())) return;
    setEntered(false);
    if (active && !(none && !activeName)) onChoose(active);
  });

  function onKeyDown(event: KeyboardEvent) {
    const by = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 }[event.key];
    if (event.nativeEvent.isComposing || (!by && event.key !== "Enter")) return;
    event.preventDefault();
    if (!by) return setEntered(true);
    const to = (active ? shown.indexOf(active) : 0) + by;
    activate(shown.at(Math.abs(by) > 1 ? Math.max(0, Math.min(to, shown.length - 1)) : to % shown.length)?.name);
  }
  return (
    <Modal
      opened
      title={title}
      size={640}
      centered={false}
      yOffset="8dvh"
      fullScreen={!useMinWidth("36em")}
      returnFocus={false}
      onClose={onClose}
      classNames={{ content: "search", body: "search-body" }}
    >
      <TextInput
        data-autofocus
        autoFocus
        role="combobox"
        aria-label={hint}
        aria-expanded={shown.length > 0}
        aria-controls={id}
        aria-activedescendant={activeId}
        aria-autocomplete="list"
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        size="md"
        placeholder={placeholder}
        leftSection={<IconSearch size={18} />}
        rightSection={loading && <Loader size="xs" />}
        value={search}
        onKeyDown={onKeyDown}
        onChange={(event) => {
          onSearch(event.currentTarget.value);
          activate(undefined);
          setEntered(false);
        }}
      />
      <Text role="status" size="xs" c="dimmed">
        {none
          ? "Nothing matches. Any other product can be reached through one of these."
          : typed && `${plural(found.length, "match", "matches")}${found.length > shown.length ? `, of which these are the best` : ""}`}
        {trouble && ` Not listed: ${trouble}`}
      </Text>
      <div id={id} role="listbox" aria-label="Matches" className="search-list" tabIndex={-1} hidden={shown.length === 0}>
        {groups.map(([group, each]) => (
          // biome-ignore lint/a11y/useSemanticElements: a listbox holds no fieldset
          <div key={group} role="group" aria-label={group || "Best first"}>
            {group && (
              <div className="search-group" aria-hidden>
                {group}
                {each.length > mostInGroup && `: the first ${mostInGroup} of ${each.length}`}
              </div>
            )}
            {each.slice(0, mostInGroup).map((entry) => (
              <Option key={entry.name} id={idOf(entry)} entry={entry} active={entry === active} onClick={() => onChoose(entry)} />
            ))}
          </div>
        ))}
      </div>
    </Modal>
  );
}

function Option({ id, entry, active, onClick }: { id: string; entry: Entry; active: boolean; onClick: () => void }) {
  const { name, title, description, icon, mark } = entry;
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the input has the focus, and takes the keys
    <div
      id={id}
      role="option"
      className="search-option"
      aria-selected={active}
      aria-label={name}
      aria-description={[mark, description].filter(Boolean).join(". ")}
      onMouseDown={(event) => event.preventDefault()}
      onClick={onClick}
    >
      {icon}
      <div>
        <b>{title}</b>
        {name.includes(".") && name !== title && <code>{name}</code>}
        <p title={description}>{description}</p>
      </div>
      {mark && <span className="search-mark">{mark}</span>}
    </div>
  );
}
