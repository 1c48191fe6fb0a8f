// A new dialect is a folder and a line here.

export { anthropic } from './anthropic';
export { gemini } from './gemini';
export { geminiInteractions } from './gemini-interactions';
export { openaiChat } from './openai-chat';
export { openaiResponses } from './openai-responses';
