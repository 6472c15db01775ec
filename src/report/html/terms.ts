// The glossary at the end of the HTML page, for a reviewer who has never seen Fourcell.
const GROUPS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  'The matrix': {
    Consumer: 'A program that reads the payload. What it understood is its reading.',
    Build: 'One edition of a consumer’s code, written for one version of the payload.',
    Producer: 'A program that sends the payload.',
    Adapter: 'Code that turns one version into another. Its receipt says what it lost.',
    Cell: 'One build against one version of the payload.',
    Claim:
      'How a cell is said to work: directly, through an adapter, by dual fields (both spellings are sent), by rejecting the payload, or by a cutover (the two never meet).',
    Bare: 'What the build does with no adapter and no dual fields.',
    Scenario: 'One real situation, with the reading that it must give.',
    Fixture: 'A scenario’s payload as it is, or with a field missing, null, zero, doubled or added.',
    Check: 'One fixture in one cell.',
    Finding: 'One cause of failure, however many checks it fails.',
    Waiver: 'A failure that the project has accepted in writing.',
  },
  Outcomes: {
    preserved: 'The reading is right.',
    unresolved: 'The build or its adapter said that it cannot tell. For a broken payload, that is the safe answer.',
    rejected: 'It refused with an error, which is as safe.',
    wrong: 'It gave another reading and did not complain.',
    lossy: 'An adapter rounded the value, and declares that it may.',
    error: 'It hung or crashed.',
    noisy: 'A model gives differing answers to an unchanged prompt.',
    unverified: 'A model is shown a prompt that has no recorded answer.',
  },
  'The gate': {
    Gate: 'The decision whether producers may send only the new version.',
    'On trust': 'Stated by the project, and not checked: that an adapter is deployed, say.',
    'Blind spot': 'Something that no test examined, so that a fault there would pass.',
    Exposed: 'A build that is not shown to read the new version. It must be gone first.',
    Retired: 'A build that the project states is gone.',
    'Quiet window': 'The days up to the as-of date in which no such build may have called.',
  },
};

export function renderTerms(): string {
  const groups = Object.entries(GROUPS).map(([title, terms]) => {
    const entries = Object.entries(terms).map(([term, meaning]) => `<dt>${term}</dt><dd>${meaning}</dd>`);
    return `<div><h3>${title}</h3><dl>${entries.join('\n')}</dl></div>`;
  });
  return `<p class="about">A loud refusal is safe. A confident wrong answer is the failure that Fourcell looks for.</p>
<div class="terms">${groups.join('\n')}</div>`;
}
