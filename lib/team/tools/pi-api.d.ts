// The little of Pi that the extension uses. Pi supplies this module to its extensions.

declare module "@earendil-works/pi-ai" {
  export interface Model {
    provider: string;
    api: string;
  }

  export type Stream = (model: Model & { baseUrl?: string }, context: unknown, options?: object) => unknown;

  export function openAICompletionsApi(): { streamSimple: Stream };

  export interface ExtensionApi {
    registerTool(tool: {
      name: string;
      label: string;
      description: string;
      parameters: object;
      execute(id: string, input: unknown, signal?: AbortSignal): Promise<object>;
    }): void;
    registerFlag(name: string, flag: { description: string; type: "boolean" }): void;
    registerProvider(name: string, provider: { api: string; apiKey: string; streamSimple: Stream }): void;
    on(
      event: "session_start" | "model_select",
      handler: (event: unknown, context: { model?: Model }) => void,
    ): void;
  }
}
