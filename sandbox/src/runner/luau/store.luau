--!strict
-- What a test does as an operator: it reads and writes the database, and calls the world's hooks.

local base, Time, Commands = require("./base"), require("./time"), require("./commands")
local check_type = base.check_type

local PAGE_RECORDS_MAX = 100
local QUERY_FIELDS = base.set_of("prefix descending after limit")

local Store = {}

local function host(call: string, arguments: any): any
	Time.check_playing()
	return base.host(call, arguments)
end

function Store.record(name: string, key: string): any
	return host("record", { table = base.know("table", name), key = key })
end

function Store.page(name: string, query: any?): any
	base.check_fields(query or {}, QUERY_FIELDS, "a page's query")
	local fields = table.clone(query or {})
	fields.table = base.know("table", name)
	return host("page", fields)
end

function Store.records(name: string, prefix: string?): { [string]: any }
	local values, after = {}, nil
	repeat
		local page = Store.page(name, { prefix = prefix, after = after, limit = PAGE_RECORDS_MAX })
		for _, record in page.records do
			values[record.key] = record.value
		end
		after = page.next
	until not after
	return values
end

function Store.container(name: string): any
	return host("container", { name = name })
end

function Store.put(name: string, values: { [string]: any }, owner: string?)
	base.know("table", name)
	check_type(values, "table", "the values by key")
	for key, value in values do
		host("put", { table = name, key = key, value = value, owner = owner })
	end
end

function Store.call(name: string, fields: any?, key: string?): (any, string?)
	local action = host("call", { name = name, fields = fields or {}, key = key })
	local answer = Time.await(function()
		return host("answer", { action = action })
	end) or base.fail(`the call of {base.show(name)} got no answer`)
	Commands.settle()
	return answer.result, answer.refusal
end

return Store
