-- The key that corrects the last misspelled word, the personal dictionary, and the editor's word lists.
local accept = require("nextword.accept")
local clients = require("nextword.client")
local keys = require("nextword.keys")

local M = {}

local TIMEOUT_MS = 10000 -- The first correction may wait for the server to build its index. CTRL-C interrupts.
local CSPELL_FILES = vim.split(
  "cspell.json .cspell.json cspell.jsonc cspell.config.json cspell.config.yaml cspell.yaml .vscode/cspell.json",
  " "
)

--- The request is synchronous, so that keys typed meanwhile cannot make its edit stale.
function M.correct_word()
  local client = clients.get_current()
  if not client then
    return
  end
  local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local params = { command = "nextword.correctWord", arguments = { position } }
  local buf = vim.api.nvim_get_current_buf() -- With 0, Neovim would not send the pending edits first.
  local response = client:request_sync("workspace/executeCommand", params, TIMEOUT_MS, buf)
  if not response or response.err then
    return vim.notify("nextword: the correction failed; see :checkhealth nextword", vim.log.levels.WARN)
  elseif not response.result then
    return vim.notify("nextword: no misspelled word before the cursor")
  end
  local function apply_edit()
    vim.lsp.util.apply_text_edits({ response.result }, buf, client.offset_encoding)
  end
  if not vim.startswith(vim.fn.mode(), "i") then
    return apply_edit()
  end
  keys.feed("<C-g>u", function()
    accept.preserve_space(apply_edit)
    keys.feed("<C-g>u")
  end)
end

--- Run the code action or command that adds a term to the dictionary, and say how to undo it.
---@param command lsp.Command
---@param context { client_id: integer }
local function add_term(command, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local params = { command = command.command, arguments = command.arguments }
  client:request("workspace/executeCommand", params, function(failure, is_added)
    local message = failure and failure.message
      or is_added and "added to the dictionary; undo with :Nextword remove " .. command.arguments[1]
      or "already in the dictionary"
    vim.notify("nextword: " .. message, failure and vim.log.levels.WARN or nil)
  end)
end

--- The files that zg writes to. The server ignores one that does not exist yet.
---@param buf integer
---@return string[]
local function find_spell_files(buf)
  local paths = vim.api.nvim_get_runtime_file("spell/*.add", true)
  local default_name = ("spell/%s.utf-8.add"):format(vim.bo[buf].spelllang:match("^%a*"))
  for _, directory in ipairs({ vim.fn.stdpath("config"), vim.fs.joinpath(vim.fn.stdpath("data"), "site") }) do
    table.insert(paths, vim.fs.joinpath(directory, default_name))
  end
  for _, path in ipairs(vim.fn.split(vim.bo[buf].spellfile, [[\\\@<!,]])) do
    table.insert(paths, vim.fs.abspath((path:gsub("\\,", ","))))
  end
  return paths
end

--- Add the spell files of `buf`, and the project's cspell files, to the server's setting `editorDictionaries`.
---@param client vim.lsp.Client
---@param buf integer
local function send_word_lists(client, buf)
  local known_paths = vim.tbl_get(client.settings, "nextword", "editorDictionaries") or {}
  local paths = vim.list_extend(find_spell_files(buf), known_paths)
  for _, name in ipairs(client.root_dir and CSPELL_FILES or {}) do
    table.insert(paths, vim.fs.joinpath(client.root_dir, name))
  end
  paths = vim.fn.uniq(vim.fn.sort(paths))
  if not vim.deep_equal(paths, known_paths) then
    client.settings =
      vim.tbl_deep_extend("force", client.settings, { nextword = { editorDictionaries = paths } })
    client:notify("workspace/didChangeConfiguration", { settings = client.settings })
  end
end

---@param group integer
---@param options nextword.Options
function M.setup(group, options)
  keys.map_when_attached(group, options.keys.correct, "correct", M.correct_word)
  vim.lsp.commands["nextword.addToDictionary"] = add_term
  clients.call_on_attach(group, send_word_lists)
  -- Not OptionSet, which a modeline or a nested autocommand does not fire.
  vim.api.nvim_create_autocmd("InsertEnter", {
    group = group,
    callback = function(event)
      local client = clients.get_current()
      if client then
        send_word_lists(client, event.buf)
      end
    end,
  })
end

return M
