--!strict
-- Random affixes: a word before an item's name and words after it, each with a bonus.

local game = require("@tessera")
local mistakes = require("./mistakes")

export type Affix = {
	--- Such as "Keen", or "of the Bear".
	text: string,
	bonus: game.Bonus,
	--- How likely it is beside the others of its list. By default 1.
	weight: number?,
}

export type Pool = {
	items: { string },
	--- That an item gets a prefix, and separately that it gets a suffix. From 0 to 1.
	chance: number,
	prefixes: { Affix }?,
	suffixes: { Affix }?,
}

local affixes = {}

--- By item.
local pools: { [string]: Pool } = {}

local function pick(list: { Affix }?, chance: number): Affix?
	if not list or #list == 0 or math.random() >= chance then
		return nil
	end
	local total = 0
	for _, affix in list do
		total += affix.weight or 1
	end
	local roll = math.random(total)
	for _, affix in list do
		roll -= affix.weight or 1
		if roll <= 0 then
			return affix
		end
	end
	return nil
end

--- Makes one item for a transaction's `create`, or for loot. It may come out plain.
function affixes.roll(item: string): game.NewItem
	local pool = pools[item]
	local prefix = pool and pick(pool.prefixes, pool.chance)
	local suffix = pool and pick(pool.suffixes, pool.chance)
	if not prefix and not suffix then
		return { item = item }
	end
	local name: string = (game.item(item) :: any).name
	local bonus: game.Bonus = if prefix then table.clone(prefix.bonus) else {}
	if prefix then
		name = `{prefix.text} {name}`
	end
	if suffix then
		name = `{name} {suffix.text}`
		for stat, amount in suffix.bonus do
			bonus[stat] = (bonus[stat] or 0) + amount
		end
	end
	return { item = item, data = { name = name }, bonus = bonus }
end

local function roll_loot(_, loot: { game.NewItem }): { game.NewItem }
	local rolled = {}
	for _, drop in loot do
		-- What an earlier hook has made unique stays as it is.
		if pools[drop.item] and drop.data == nil and not next(drop.bonus or {}) then
			for _ = 1, drop.count or 1 do
				local item = affixes.roll(drop.item)
				item.bound = drop.bound
				table.insert(rolled, item)
			end
		else
			table.insert(rolled, drop)
		end
	end
	return rolled
end

local function mistake_in(pool: Pool): string?
	local function in_affix(affix: Affix): string?
		return mistakes.in_fields(affix, { text = "string", bonus = "table", weight = "number|nil" })
			or mistakes.in_bonus(affix.bonus)
			or mistakes.in_count("weight", affix.weight)
	end
	local function in_item(item: string): string?
		return if pools[item] then `"{item}" has affixes already` else nil
	end
	local types = { items = "table", chance = "number", prefixes = "table|nil", suffixes = "table|nil" }
	return mistakes.in_fields(pool, types)
		or mistakes.in_chance(pool.chance)
		or mistakes.in_unique_items(pool.items)
		or mistakes.in_list("item", pool.items, in_item)
		or mistakes.in_list("prefix", pool.prefixes, in_affix)
		or mistakes.in_list("suffix", pool.suffixes, in_affix)
end

--- These items may have these affixes, when they are crafted and when they drop from a monster.
function affixes.add(pool: Pool)
	local mistake = mistake_in(pool)
	if mistake then
		error(`affixes: {mistake}`, 2)
	end
	if not next(pools) then
		game.on_loot("*", roll_loot)
	end
	for _, item in pool.items do
		pools[item] = pool
	end
end

return affixes
