// The model's multiple-choice questions. Each can also be answered in the user's own words.
import { useState } from 'preact/hooks';
import type { Answer, Question } from '../../src/view/types';
import { Checkbox, Radios, TextField } from '../ui/toolkit';
import { AskCard } from './ask-card';

interface Reply {
  picked: string[];
  other: string;
}

/** Own words stand beside what was picked, since they often qualify it. */
const wordsOf = ({ picked, other }: Reply): string => [...picked, other.trim()].filter(Boolean).join(', ');

function Field(props: { question: Question; reply: Reply; onChange: (reply: Reply) => void; onEnter: () => void }) {
  const { question, reply, onChange } = props;
  const options = question.options.map(({ label, description }) => ({
    value: label,
    content: (
      <>
        {label} <div class="muted">{description}</div>
      </>
    ),
  }));
  const toggle = (value: string, on: boolean) =>
    onChange({ ...reply, picked: on ? [...reply.picked, value] : reply.picked.filter((each) => each !== value) });
  return (
    <fieldset class="question">
      <legend>
        <span class="mark">{question.header}</span> {question.question}
      </legend>
      {question.multiSelect ? (
        options.map(({ value, content }) => (
          <Checkbox checked={reply.picked.includes(value)} onChange={(on) => toggle(value, on)}>
            {content}
          </Checkbox>
        ))
      ) : (
        <Radios
          label={question.question}
          options={options}
          onChange={(value) => onChange({ ...reply, picked: [value] })}
        />
      )}
      <TextField
        label="In your own words"
        value={reply.other}
        onInput={(other) => onChange({ ...reply, other })}
        onEnter={props.onEnter}
      />
    </fieldset>
  );
}

export function Questions({ questions, answer }: { questions: Question[]; answer: (answer: Answer) => void }) {
  const [replies, setReplies] = useState(questions.map((): Reply => ({ picked: [], other: '' })));
  const complete = replies.every(wordsOf);
  const submit = () => {
    if (complete) answer({ accept: true, choices: replies.map(wordsOf) });
  };
  const choices = [
    { label: 'Answer', disabled: !complete, run: submit },
    { label: 'Skip', run: () => answer({ accept: false }) },
  ];
  return (
    <AskCard
      icon="question"
      title={questions.length > 1 ? 'Claude has questions' : 'Claude has a question'}
      choices={choices}
    >
      {questions.map((question, index) => (
        <Field
          question={question}
          reply={replies[index] as Reply}
          onChange={(reply) => setReplies((all) => all.with(index, reply))}
          onEnter={submit}
        />
      ))}
    </AskCard>
  );
}
