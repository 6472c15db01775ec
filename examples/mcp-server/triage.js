/** What to do about a ticket, from the result of get_ticket. */
export function triage(result) {
  const ticket = JSON.parse(result.content[0].text);
  return { ticket: ticket.id, needsOwner: ticket.state === 'open' && !ticket.assignee };
}
