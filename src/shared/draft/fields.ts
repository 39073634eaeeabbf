import { isNamedLikeLevel } from "../compile/aggregates.ts";
import { isDay } from "../model/calendar.ts";
import { anyWord, type Keys, labelOf, wordsOf } from "./names.ts";
import { type ColumnProfile, type TableProfile, TEXT_LENGTH } from "./profile.ts";

/** What an uploaded file said of a column. */
export interface Heading {
  header: string;
  unit?: string;
}

/** `name` tells one row from the others, as a film's title does. `part` is a month's number, an hour or the like. */
export type Role = "date" | "year" | "part" | "category" | "name" | "id" | "number" | "unused";

export interface Field extends ColumnProfile, Heading {
  key: string;
  /** Its name, as `wordsOf` gives it. */
  words: string;
  label: string;
  role: Role;
  /** Every value that was seen. */
  values: string[];
  /** The column is cut into bands of this width. */
  band?: number;
}

const MAX_MEMBERS = 5000;
const FEW_CODES = 12;

const NAMES_A_THING =
  /^(customer|user|account|order|invoice|product|employee|ticket|item|transaction|session)(id|no)?$/;
const ID = /(^|_)(id|uuid|guid|key|pk|fk|sku|isbn|ean|upc)$|^id_|._(no|nr|num|number|ref)$|^(index|idx|row|unnamed_0)$/;
const PERSONAL = anyWord(`e_?mail phone mobile telephone fax address street ssn iban passport password token secret hash
  ip dob birthday birthdate birth surname (first|last|full|given|family|user|middle)_?name`);
const PEOPLE = anyWord("customer user people person employee staff patient student member contact client lead donor");
const PROSE = anyWord("comment note description remark message body url link uri href path image photo json");
const YEAR = anyWord("year yr fy jahr annee ano anno jaar vintage season cohort");
const PART = /(^|_)(month|quarter|qtr|week|weekday|dow|day|hour|minute|day_of_(week|month|year))(_(no|num|number))?$/;
const CODE =
  /(^|_)(code|zip|zipcode|postcode|plz|fips|status|type|class|pclass|category|group|cluster|tier|grade|level|priority|floor|version|sex|gender|flag|region|zone|district|store|department|dept|channel|stage|center|centre|cylinders)$|^(is|has)_/;
/** Counts and amounts, which add up. */
export const ADDITIVE = anyWord(`amount amt revenue sale gross net profit cost spend spent expense expenditure budget
  total subtotal sum qty quantity unit count cnt num number_of order click impression view pageview visit session download
  signup conversion transaction payment paid refund fee tax shipping discount volume death case injurie hour minute item
  vote receipt disbursement contribution debit credit gmv arr mrr cogs turnover booking ticket call generation production sold
  umsatz betrag menge anzahl kosten montant quantite vente importe venta cantidad`);

export function fieldsOf(profile: TableProfile, table: string, headings: Map<string, Heading>, keys: Keys): Field[] {
  const fields = profile.columns.map((column): Field => {
    const heading = headings.get(column.name);
    const header = heading?.header || column.name;
    const name = /[A-Z]/.test(header) && wordsOf(header) !== "" && !/[^ -~]/.test(header) ? header : column.name;
    const values = [...new Set([...column.counts.keys(), ...column.ends])];
    const named = { key: keys.take(name), words: wordsOf(name), label: labelOf(header) };
    return { ...column, ...named, header, unit: heading?.unit, values, role: "unused" };
  });
  const isOfPeople = PEOPLE.test(wordsOf(table)) || fields.some(isPersonal);
  for (const field of fields) {
    const role = roleOf(field, profile);
    // A person's name as a member would show that person's row to every reader.
    field.role = role === "name" && (isOfPeople || PEOPLE.test(field.words)) ? "unused" : role;
  }
  return fields;
}

function isNumeric({ type }: ColumnProfile): boolean {
  return type === "decimal" || type === "double";
}

export function isWithin({ values }: Field, least: number, most: number): boolean {
  return values.every((value) => /^\d+$/.test(value) && Number(value) >= least && Number(value) <= most);
}

function isPersonal(field: Field): boolean {
  if (field.type !== "text")
    return /(^|_)(phone|mobile|fax|ssn|dob|birth(day|date)?)(_number|_date)?$/.test(field.words);
  const isKind = /_(type|status|domain|provider|country|state|city)$/.test(field.words);
  return (PERSONAL.test(field.words) && !isKind) || field.values.some((value) => /\S@\S+\.\w/.test(value));
}

function roleOf(field: Field, profile: TableProfile): Role {
  if (field.values.length === 0 || isPersonal(field)) return "unused";
  if (isNumeric(field)) return numberRole(field, profile);
  if (field.distinct < 2) return "unused";
  if (field.type === "boolean") return "category";
  if (field.type !== "text") return field.values.every((value) => isDay(value.slice(0, 10))) ? "date" : "unused";
  return textRole(field, profile);
}

function numberRole(field: Field, { rows }: TableProfile): Role {
  const { words, values, distinct, filled, counts } = field;
  // NaN and Infinity would fail a refresh, and so would a column whose digits span too many places.
  const isSound = (value: string): boolean =>
    Math.abs(Number(value)) < 1e30 && (field.type === "double" || value.length < 60);
  if (!values.every(isSound)) return "unused";
  if (field.unit) return "number";
  const isInteger = values.every((value) => /^-?\d+(\.0+)?$/.test(value));
  if (isInteger ? ID.test(words) || NAMES_A_THING.test(words) : /(^|_)id$/.test(words)) return idRole(field);
  if (!isInteger) return "number";
  const asMember = (role: Role): Role => (distinct < 2 || distinct > MAX_MEMBERS ? "unused" : role);
  if (YEAR.test(words) && isWithin(field, 1000, 2200)) return asMember("year");
  if (PART.test(words) && isWithin(field, 0, 366) && !/(^|_)per_/.test(words)) return asMember("part");
  if (words === "age" && distinct <= 25 && filled >= 4 * distinct) return asMember("category");
  if (isNamedLikeLevel(words) && !CODE.test(words)) return "number";
  if (CODE.test(words)) return counts.size * 2 <= filled || distinct <= FEW_CODES ? asMember("category") : "unused";
  if (/(^|_)(date|time|timestamp|epoch|at|updated|created)$/.test(words) && Number(values[0]) > 1e7) return "unused";
  if (ADDITIVE.test(words)) return "number";
  if (isWithin(field, 1900, 2100) && distinct > 2) return "year";
  if (isWithin(field, 0, 1) && distinct === 2) return "category";
  const isRowNumber = rows > 20 && field.cells.every((cell, at) => Number(cell) === Number(field.cells[0]) + at);
  return isRowNumber ? "id" : "number";
}

function idRole({ distinct }: Field): Role {
  return distinct < 2 ? "unused" : "id";
}

function textRole(field: Field, { sampleRows }: TableProfile): Role {
  const { words, values, distinct, counts, filled } = field;
  if (values.every((value) => isDay(/^\d{4}-\d\d$/.test(value) ? `${value}-01` : value))) {
    if (values.every((value) => value.length === values[0].length)) return "date";
  }
  if (ID.test(words) || values.every((value) => /^[0-9a-f-]{24,}$/i.test(value))) return idRole(field);
  const meanLength = values.reduce((sum, value) => sum + value.length, 0) / values.length;
  const isProse = meanLength > TEXT_LENGTH / 2 || (PROSE.test(words) && distinct > FEW_CODES);
  if (isProse || values.some((value) => /^(https?:\/\/|[[{]["\d[{-])/.test(value)) || filled * 10 < sampleRows)
    return "unused";
  // Numbers or dates with a stray word among them.
  const figures = values.filter((value) => /^[-+($€£]*\d[\d\s.,:/%)-]*$/.test(value)).length;
  if (figures * 2 > values.length && distinct > 60) return "unused";
  if (distinct > MAX_MEMBERS) return "unused";
  if (counts.size * 2 <= filled) return "category";
  if (PROSE.test(words)) return "unused";
  return distinct <= FEW_CODES && counts.size < filled ? "category" : "name";
}
