import type { VNode } from "preact";
import { IconButton } from "../controls/controls";
import { Text } from "../controls/text";

/** The heading of a screen, with the way back. */
export function ScreenTitle({ children }: { children: string }): VNode {
  return (
    <div class="screen-title">
      <IconButton icon="arrow-left" label="Back to the Task" action={{ name: "leaveScreen" }} />
      <h1>
        <Text>{children}</Text>
      </h1>
    </div>
  );
}
