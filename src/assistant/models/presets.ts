import type { ChatProvider } from '../../model/assistant';
import { DEFAULT_UPSTREAMS } from '../../model/origin';

export interface Preset extends Pick<ChatProvider, 'id' | 'label' | 'baseUrl' | 'key'> {
  speaks: 'anthropic' | 'openai-chat' | 'editor';
  /** Where to check a key, if anyone may list the models. */
  keyPath?: string;
}

function compatible(
  id: string,
  label: string,
  baseUrl: string,
  key: Preset['key'] = 'required',
): Preset {
  return { id, label, baseUrl, key, speaks: 'openai-chat' };
}

export const EDITOR_PRESET: Preset = {
  id: 'editor',
  label: "The editor's models",
  baseUrl: null,
  key: 'none',
  speaks: 'editor',
};

export const PRESETS: readonly Preset[] = [
  {
    id: 'anthropic',
    label: 'Anthropic',
    baseUrl: DEFAULT_UPSTREAMS.anthropic,
    key: 'required',
    speaks: 'anthropic',
  },
  compatible('openai', 'OpenAI', DEFAULT_UPSTREAMS.openai),
  compatible('gemini', 'Gemini', `${DEFAULT_UPSTREAMS.gemini}/v1beta/openai`),
  compatible('xai', 'xAI', 'https://api.x.ai/v1'),
  compatible('deepseek', 'DeepSeek', 'https://api.deepseek.com'),
  compatible('mistral', 'Mistral', 'https://api.mistral.ai/v1'),
  compatible('groq', 'Groq', 'https://api.groq.com/openai/v1'),
  compatible('together', 'Together', 'https://api.together.ai/v1'),
  { ...compatible('openrouter', 'OpenRouter', 'https://openrouter.ai/api/v1'), keyPath: '/key' },
  compatible('cohere', 'Cohere', 'https://api.cohere.ai/compatibility/v1'),
  compatible('qwen', 'Qwen', 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1'),
  compatible('ollama', 'Ollama', 'http://localhost:11434/v1', 'optional'),
  compatible('lmstudio', 'LM Studio', 'http://localhost:1234/v1', 'optional'),
  compatible('custom', 'Custom (OpenAI-compatible)', '', 'optional'),
];
