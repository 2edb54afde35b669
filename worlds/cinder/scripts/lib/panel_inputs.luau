--!strict
-- The inputs of a panel: what a client is told of each, and the check of what it sends back.

local game = require("@tessera")
local mistakes = require("./mistakes")

export type Input = {
	--- Its key in an action's `inputs`.
	name: string,
	label: string,
	--- "text" is one line, "lines" may be several, and "number" is a whole number.
	kind: "text" | "lines" | "number" | "choice" | "stack",
	--- What it holds at first.
	value: (string | number)?,
	--- If it is left empty, the action gets nil.
	optional: boolean?,
	--- The bounds of a number, or of the characters in a text.
	min: number?,
	max: number?,
	--- For a "choice".
	choices: { string | { value: string, text: string } }?,
	--- For a "stack": which stacks can be picked. By default, all that are not worn.
	filter: ((stack: game.Stack) -> boolean)?,
	--- For a "stack": the player cannot pick only a part of it.
	whole: boolean?,
}

--- What is remembered of an input while it is shown.
export type Rule = {
	name: string,
	label: string,
	kind: string,
	optional: boolean?,
	whole: boolean?,
	min: number?,
	max: number?,
	--- The values of a choice, or the ids of stacks.
	allowed: { string }?,
}

local FIELDS = {
	name = "string",
	label = "string",
	kind = "string",
	value = "string|number|nil",
	optional = "boolean|nil",
	min = "number|nil",
	max = "number|nil",
	choices = "table|nil",
	filter = "function|nil",
	whole = "boolean|nil",
}
--- The default `max`. A character has up to 4 bytes, so a "text" fits in a record's key.
local MAX_BY_KIND: { [string]: number } = { text = 60, lines = 500, number = 1_000_000_000 }
--- Patterns of UTF-8 that could make a text pass for another's words: control characters, and line
--- and direction marks. The gateway itself refuses a request that piles up accents.
local DISTURBING = {
	"[%z\1-\9\11-\31\127]",
	"\194[\128-\159]",
	"\226\128[\168-\174]",
	"\226\129[\166-\169]",
}
--- Patterns of the common characters that draw nothing.
local BLANK = {
	"%s",
	"\194[\160\173]",
	"\226\128[\128-\143\175]",
	"\226\129[\159-\175]",
	"\226\160\128",
	"\227\128\128",
	"\227\133\164",
	"\239\184[\128-\143]",
	"\239\187\191",
}

local inputs = {}

--- Gives what to remember, and what to send.
function inputs.describe(player: game.Entity, input: Input): (Rule, game.Value)
	local mistake = mistakes.in_fields(input, FIELDS)
	if mistake then
		error(`the input "{input.name}": {mistake}`, 0)
	end
	local rule: Rule =
		{ name = input.name, label = input.label, kind = input.kind, optional = input.optional, whole = input.whole }
	local allowed, choices = {}, {}
	if input.kind == "choice" then
		for index, choice: any in input.choices or {} do
			choices[index] = if type(choice) == "string" then { value = choice, text = choice } else choice
			allowed[index] = choices[index].value
		end
	elseif input.kind == "stack" then
		for _, stack in player:items() do
			if if input.filter then input.filter(stack) else not stack.worn then
				table.insert(allowed, stack.id)
			end
		end
	elseif MAX_BY_KIND[input.kind] then
		rule.min, rule.max = input.min or 0, input.max or MAX_BY_KIND[input.kind]
	else
		error(`the input "{input.name}": there is no kind "{input.kind}"`, 0)
	end

	local shown: any = table.clone(rule)
	shown.value = input.value and tostring(input.value)
	if input.kind == "choice" then
		rule.allowed, shown.choices = allowed, choices
	elseif input.kind == "stack" then
		rule.allowed, shown.stacks = allowed, allowed
	end
	return rule, shown
end

local function is_legible(text: string): boolean
	for _, pattern in DISTURBING do
		if string.find(text, pattern) then
			return false
		end
	end
	for _, pattern in BLANK do
		text = string.gsub(text, pattern, "")
	end
	return text ~= ""
end

local function read_text(rule: Rule, text: string): (string?, string?)
	local length = utf8.len(text) or 0
	if length > (rule.max :: number) then
		return nil, `it has {length} characters, and the limit is {rule.max}`
	elseif length < (rule.min :: number) then
		return nil, `it needs at least {rule.min} characters`
	elseif not is_legible(text) or rule.kind == "text" and string.find(text, "\n", 1, true) then
		return nil, "it has characters that cannot be shown"
	end
	return text, nil
end

local function read_number(text: string, min: number, max: number): (number?, string?)
	local number = if string.match(text, "^%-?%d+$") then tonumber(text) else nil
	if not number or number < min or number > max then
		return nil, `enter a whole number from {min} to {max}`
	end
	-- Adding 0 turns -0 into 0.
	return number + 0, nil
end

--- The text is a stack's id, and perhaps a space and a count.
local function read_stack(player: game.Entity, rule: Rule, text: string): (game.Stack?, string?)
	local id, count = string.match(text, "^(%S+) ?(.*)$")
	for _, stack in player:items() do
		if stack.id == id and table.find(rule.allowed or {}, stack.id) then
			if count == "" or rule.whole then
				return stack, nil
			end
			local part, mistake = read_number(count :: string, 1, stack.count)
			local picked = table.clone(stack)
			picked.count = part or 0
			return if part then picked else nil, mistake
		end
	end
	return nil, "pick an item from your bag"
end

--- Gives the value, or nil and what is wrong. An optional input that is empty gives neither.
function inputs.read(player: game.Entity, rule: Rule, sent: string?): (any, string?)
	local text = string.match(sent or "", "%S.*")
	if not text then
		local wanted = if rule.allowed then "pick one" else "fill this in"
		return nil, if rule.optional then nil else wanted
	end
	text = string.match(text, "^.*%S") :: string
	if rule.kind == "number" then
		return read_number(text, rule.min :: number, rule.max :: number)
	elseif rule.kind == "stack" then
		return read_stack(player, rule, text)
	elseif rule.kind == "choice" then
		if table.find(rule.allowed or {}, text) then
			return text, nil
		end
		return nil, "pick one of the choices"
	end
	return read_text(rule, text)
end

return inputs
