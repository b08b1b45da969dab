import { ADD_TO_TALLIES, problemTables, TAKE_FROM_TALLIES } from '../../problem-tables.ts';
import { MEASURE_INDEXES } from '../../run-order.ts';
import { PLPGSQL, writeBatchFunction } from './functions.ts';

const ADDED_COLUMNS = {
  took: 'float8',
  reviewed: 'float8',
  review_tokens: 'float8',
  review_cost: 'float8',
  problem_list: 'jsonb',
};

/**
 * The tables for problems, and the orders by cost, tokens and time. A writer lists a run's problems in
 * its row, and triggers keep the rest. Every write holds the row in `state` by then, so no two wait for each other.
 * The runs that are stored already get their problems when a server marks them.
 */
export const PROBLEMS_AND_MEASURES = `
  ALTER TABLE runs ${Object.entries(ADDED_COLUMNS).map(([name, type]) => `ADD ${name} ${type}`)};
  UPDATE runs SET took = greatest(0, substring(doc FROM '"endedAt":(-?[0-9]{1,15}(?:[.][0-9]+)?)[,}]')::float8 - started);
  ${MEASURE_INDEXES};
  CREATE INDEX ON runs (reviewed) WHERE reviewed IS NOT NULL;
  ${writeBatchFunction('CREATE OR REPLACE', Object.keys(ADDED_COLUMNS))};

  ${problemTables('text COLLATE "C"')};
  CREATE TABLE problem_notes (problem text, key text, doc text NOT NULL, PRIMARY KEY (problem, key));

  CREATE FUNCTION tally_occurrence() RETURNS trigger ${PLPGSQL} AS $$ BEGIN
    IF TG_OP = 'INSERT' THEN ${ADD_TO_TALLIES} ELSE ${TAKE_FROM_TALLIES} END IF;
    RETURN NULL;
  END $$;
  CREATE TRIGGER occurrence_changed AFTER INSERT OR DELETE ON occurrences FOR EACH ROW EXECUTE FUNCTION tally_occurrence();

  CREATE FUNCTION list_occurrences() RETURNS trigger ${PLPGSQL} AS $$ BEGIN
    DELETE FROM occurrences WHERE run = old.key;
    INSERT INTO occurrences
      SELECT new.key, problem, kind, harm, at, day, coalesce(new.gateway, ''), coalesce(new.agent, ''), tokens, nanodollars
      FROM jsonb_populate_recordset(NULL::occurrences, new.problem_list);
    RETURN NULL;
  END $$;
  CREATE TRIGGER problems_added AFTER INSERT ON runs FOR EACH ROW
    WHEN (new.problem_list IS NOT NULL) EXECUTE FUNCTION list_occurrences();
  CREATE TRIGGER problems_changed AFTER UPDATE ON runs FOR EACH ROW
    WHEN ((old.problem_list, old.agent) IS DISTINCT FROM (new.problem_list, new.agent)) EXECUTE FUNCTION list_occurrences();
  CREATE TRIGGER problems_removed AFTER DELETE ON runs FOR EACH ROW
    WHEN (old.problem_list IS NOT NULL) EXECUTE FUNCTION list_occurrences()`;
