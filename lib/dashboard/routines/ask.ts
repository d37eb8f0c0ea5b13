import type { Reply, RequestInput, RequestName } from "../../team/routines/requests.ts";
import { type Asked, changeAt, useAnswer } from "../workspace/ask.ts";

export const useAsk = <Name extends RequestName>(name: Name, input: RequestInput<Name>): Asked<Reply<Name>> =>
  useAnswer(`/routines/${name}`, input);
export const change = <Name extends RequestName>(
  name: Name,
  input: RequestInput<Name>,
): Promise<Reply<Name>> => changeAt(`/routines/${name}`, input);
