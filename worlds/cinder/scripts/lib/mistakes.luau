--!strict
-- Finds what is wrong with a definition, so that `tessera check` reports it before anyone plays.
-- Each function gives the mistake in words, or nil.

local game = require("@tessera")

local mistakes = {}

--- `types` gives each field's possible types, such as "string|function" or "number|nil".
function mistakes.in_fields(value: any, types: { [string]: string }): string?
	if type(value) ~= "table" then
		return `expected a table, found {type(value)}`
	end
	for name in value do
		if not types[name] then
			return `there is no field "{name}"`
		end
	end
	for name, allowed in types do
		local found = type(value[name])
		if not string.find(allowed, found, 1, true) then
			local expected = string.gsub(string.gsub(allowed, "|nil", ""), "|", " or a ")
			return if found == "nil" then `"{name}" is missing` else `"{name}" must be a {expected}`
		end
	end
	return nil
end

function mistakes.in_list(name: string, list: any, find: (any) -> string?): string?
	for index, value in list or {} do
		if type(index) ~= "number" then
			return `expected a list of tables, each one {name}, found the field "{index}"`
		end
		local mistake = find(value)
		if mistake then
			return `{name} {index}: {mistake}`
		end
	end
	return nil
end

--- Nil is no mistake, here and below.
function mistakes.in_count(name: string, count: any, max: number?): string?
	if count == nil then
		return nil
	elseif type(count) ~= "number" or count < 1 or count % 1 ~= 0 then
		return `"{name}" must be a whole number, at least 1`
	end
	return if max and count > max then `"{name}" is {count}, and the limit is {max}` else nil
end

function mistakes.in_choice(name: string, value: string?, choices: { string }): string?
	if value == nil or table.find(choices, value) then
		return nil
	end
	return `"{name}" must be "{table.concat(choices, '" or "')}"`
end

function mistakes.in_chance(chance: number?): string?
	return if chance and not (chance >= 0 and chance <= 1) then `"chance" must be from 0 to 1` else nil
end

local function in_key(key: any, what: string, find: (string) -> any): string?
	if key == nil then
		return nil
	elseif type(key) ~= "string" then
		return `expected the key of an {what}, found a {type(key)}`
	end
	return if find(key) then nil else `there is no {what} "{key}"`
end

function mistakes.in_item(key: any): string?
	return in_key(key, "item", game.item)
end

function mistakes.in_kind(key: any): string?
	return in_key(key, "NPC or monster", game.kind)
end

function mistakes.in_goods(name: string, goods: any): string?
	for item, count in goods or {} do
		local mistake = if type(item) == "string"
			then mistakes.in_item(item) or mistakes.in_count(item, count)
			else "expected counts by item, such as { gold = 10 }"
		if mistake then
			return `{name}: {mistake}`
		end
	end
	return nil
end

local STATS = { "health", "mana", "attack", "defence", "speed" }

function mistakes.in_bonus(bonus: any): string?
	for stat, amount in bonus or {} do
		if not table.find(STATS, stat) then
			return `bonus: there is no stat "{stat}"`
		elseif type(amount) ~= "number" or stat ~= "speed" and amount % 1 ~= 0 then
			return `bonus: "{stat}" must be a {if stat == "speed" then "number" else "whole number"}`
		end
	end
	return nil
end

--- For a list of keys, of items that are to have data and a bonus of their own.
function mistakes.in_unique_items(keys: any): string?
	return mistakes.in_list("item", keys, function(key): string?
		local item = type(key) == "string" and game.item(key)
		if not item then
			return `there is no item "{key}"`
		end
		return if item.stack > 1 then `"{key}" stacks, so it cannot have a bonus of its own` else nil
	end)
end

return mistakes
