// Layers 1 to 4, made from the project as it is now.
import type { Frame, Part } from '../conversation/entries';
import { deferredPart, factPart, listingPart, serverPart, sourcePart } from '../prompt/parts';
import { SYSTEM_PROMPT } from '../prompt/system';
import { schemaOf } from '../tools/tool';
import { subagentTypes } from './subagent-types';
import type { Workspace } from './workspace';

/** Past this many characters, the remaining skills are listed by name alone. */
const SKILL_LISTING_CHARS = 20_000;

function skillListing({ project }: Workspace): Part[] {
  let room = SKILL_LISTING_CHARS;
  const skills = project.skills
    .filter((skill) => skill.modelInvocable)
    .map(({ name, description }) => ({ name, description: (room -= description.length) < 0 ? '' : description }));
  return skills.length ? [listingPart('Skills', skills)] : [];
}

/** Parts that may also arrive later, when a server connects or a document is attached. */
export const arrivingParts = ({ hub, knowledge }: Workspace, knowledgeTokens: number): Part[] => [
  ...hub.servers().flatMap(({ name, instructions }) => (instructions ? [serverPart(name, instructions)] : [])),
  ...knowledge.parts(knowledgeTokens),
];

export function frameOf(workspace: Workspace, knowledgeTokens: number): Frame {
  const { project } = workspace;
  const tools = [...workspace.tools().values()].map(schemaOf);
  const deferred = tools.filter((tool) => tool.deferred);
  const parts = [
    ...project.sources.map(sourcePart),
    ...(project.memory ? [factPart('Memory folder', `Memory folder: ${project.memory.dir}`)] : []),
    ...skillListing(workspace),
    ...(workspace.tools().has('Agent') ? [listingPart('Subagents', subagentTypes(project))] : []),
    ...(deferred.length ? [deferredPart(deferred)] : []),
    ...arrivingParts(workspace, knowledgeTokens),
  ];
  return { system: SYSTEM_PROMPT, tools, parts };
}
